import { uniqBy } from 'es-toolkit';
import { plainText } from '#platform/common';
import type { AlertNotification } from '../alert-notification.js';
import { isIdentityLabel } from '../identity-labels.js';
import { severityRank } from '../severity-rank.js';
import type { Format, MessageContent } from './message-content.js';

// Ten lines of this length and a count fit in Slack's limit of 3,000 characters per section.
const MAX_LINES = 10;
const MAX_LINE_LENGTH = 290;
const MAX_STILL_FIRING_LINES = 3;
const MAX_LABELS_LENGTH = 120;
// Each rule takes up to two of the 50 blocks that Slack allows.
const MAX_RULES_DESCRIBED = 10;
const MAX_DESCRIPTION_LENGTH = 1500;

const escape = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Returns one line without Slack control sequences. A word joiner keeps @here from becoming a mention. */
function toSafeLine(text: string, maxLength = MAX_LINE_LENGTH): string {
  const line = escape(plainText(text, Infinity)).replace(/@(?=here|channel|everyone|all)/gi, '@\u2060');
  if (line.length <= maxLength) return line;
  // The cut may fall inside an entity or a surrogate pair.
  return `${line.slice(0, maxLength - 1).replace(/&\w*$|\p{Cs}$/u, '')}…`;
}

/** Slack parses no markup, links or emoji in such a section. */
const plainSection = (text: string) => ({
  type: 'section',
  text: { type: 'plain_text', text, emoji: false },
});
/** Use this only for text that kubetide wrote, never for text from a cluster. */
const markdownSection = (text: string) => ({
  type: 'section',
  text: { type: 'mrkdwn', text, verbatim: true },
});

const linkSection = (url: string, text: string) =>
  markdownSection(`<${escape(url).replaceAll('|', '%7C')}|${text}>`);

const ruleOf = ({ labels }: AlertNotification): string => labels.alertname ?? '';

/** Sorts by severity and then by rarest rule, so that one failed node is not lost among its hundred pods. */
function sortByImportance(notifications: readonly AlertNotification[]): AlertNotification[] {
  const counts = new Map<string, number>();
  for (const rule of notifications.map(ruleOf)) counts.set(rule, (counts.get(rule) ?? 0) + 1);
  const count = (notification: AlertNotification) => counts.get(ruleOf(notification)) ?? 0;
  return notifications.toSorted(
    (a, b) => severityRank(b.severity) - severityRank(a.severity) || count(a) - count(b),
  );
}

/** The summary already says what the identity labels do. A rule's label may repeat an exported one. */
function labelsOf({ labels }: AlertNotification): string {
  const pairs = Object.entries(labels)
    .filter(([name]) => !isIdentityLabel(name))
    .map(([name, value]) => `${name.replace(/^label_/, '')}=${value}`);
  return pairs.length > 0 ? ` (${plainText([...new Set(pairs)].sort().join(', '), MAX_LABELS_LENGTH)})` : '';
}

/** A long summary is truncated, so that the reason for the resolution always fits. */
function lineOf(notification: AlertNotification): string {
  const why = notification.resolution ? ` – ${notification.resolution}` : '';
  return (
    toSafeLine(
      `• [${notification.severity.toLowerCase()}] ${ruleOf(notification)}${labelsOf(notification)}: ${notification.summary}`,
      MAX_LINE_LENGTH - why.length,
    ) + why
  );
}

function list(heading: string, notifications: readonly AlertNotification[], maxLines = MAX_LINES): object[] {
  if (notifications.length === 0) return [];
  const lines = sortByImportance(notifications).slice(0, maxLines).map(lineOf);
  if (notifications.length > maxLines) lines.push(`… and ${notifications.length - maxLines} more`);
  return [markdownSection(heading), plainSection(lines.join('\n'))];
}

/** Gives the description and runbook of each rule once, however many alerts it has. */
function aboutRules(notifications: readonly AlertNotification[]): object[] {
  const described = notifications.filter(({ description, runbookUrl }) => description ?? runbookUrl);
  return uniqBy(described, ruleOf)
    .slice(0, MAX_RULES_DESCRIBED)
    .flatMap((notification) => {
      const { description = '', runbookUrl } = notification;
      return [
        plainSection(toSafeLine(`${ruleOf(notification)}: ${description}`, MAX_DESCRIPTION_LENGTH)),
        ...(runbookUrl ? [linkSection(runbookUrl, 'Runbook')] : []),
      ];
    });
}

/** An alert that continues is not listed as resolved. If only its labels changed, it is listed once, as firing. */
function toLists({ fired, stillFiring, resolved, missed }: MessageContent) {
  const firingIds = new Set([...fired, ...stillFiring].map(({ alertId }) => alertId));
  const hasEnded = ({ continues }: AlertNotification): boolean => !continues;
  return {
    fired,
    stillFiring,
    resolved: resolved.filter(hasEnded),
    missed: missed.filter(hasEnded),
    withdrawn: [...resolved, ...missed].filter(
      ({ continues, alertId }) => continues && !firingIds.has(alertId),
    ),
  };
}

function titleOf(clusterName: string, lists: ReturnType<typeof toLists>): string {
  const counts = [
    [lists.fired.length, 'firing'],
    [lists.resolved.length + lists.missed.length, 'resolved'],
    [lists.withdrawn.length, 'no longer sent here'],
    [lists.stillFiring.length, 'still firing'],
  ] as const;
  const parts = counts.filter(([count]) => count > 0).map(([count, state]) => `${count} ${state}`);
  return toSafeLine(`${clusterName}: ${parts.join(', ')}`);
}

export const slackFormat: Format = (content, { baseUrl }) => {
  const lists = toLists(content);
  const { fired, stillFiring, resolved, missed, withdrawn } = lists;
  const changed = [...fired, ...resolved, ...missed, ...withdrawn];
  const [first, second] = [...changed, ...stillFiring];
  if (!first) return [];
  const state = fired.length + stillFiring.length + withdrawn.length > 0 ? '' : '&state=resolved';
  const path = second ? `/alerts?cluster=${content.cluster.id}${state}` : first.path;
  const title = titleOf(content.cluster.name, lists);
  return [
    {
      // Slack shows this text in push notifications.
      text: title,
      mrkdwn: false,
      parse: 'none',
      unfurl_links: false,
      unfurl_media: false,
      blocks: [
        plainSection(title),
        ...list(':red_circle: *Firing*', fired),
        ...list(':white_check_mark: *Resolved*', resolved),
        ...list(':white_check_mark: *Fired, and has since resolved*', missed),
        ...list(':arrow_right: *No longer sent here*', withdrawn),
        ...list(
          ':hourglass: *Still firing*',
          stillFiring,
          changed.length > 0 ? MAX_STILL_FIRING_LINES : MAX_LINES,
        ),
        ...aboutRules(sortByImportance(changed.length > 0 ? [...fired, ...missed] : stillFiring)),
        linkSection(baseUrl + path, 'Open in kubetide'),
      ],
    },
  ];
};
