import { expect, test } from '@jest/globals';
import { alertmanagerFormat } from './alertmanager.js';
import { slackFormat } from './slack.js';
import { webhookFormat } from './webhook.js';

const context = { receiverName: 'ops', baseUrl: 'https://kt.example', now: 1_000_000, intervalMs: 60_000 };
const notification = (id, more = {}) => ({
  alertId: id,
  severity: 'WARNING',
  labels: { alertname: 'PodNotReady', cluster: 'prod', pod: `web-${id}` },
  summary: `web-${id} is not ready`,
  path: `/pod/web-${id}`,
  startsAt: 0,
  endsAt: null,
  ...more,
});
const many = (count, more = {}, from = 0) =>
  Array.from({ length: count }, (_, id) => notification(from + id, more));
const content = (parts) => ({
  cluster: { id: 7, name: 'prod' },
  fired: [],
  stillFiring: [],
  resolved: [],
  missed: [],
  ...parts,
});
const texts = (message) => message.blocks.map(({ text }) => text.text);

test('Slack lists a failed node first, and truncates the list of its pods', () => {
  const node = notification(999, { labels: { alertname: 'NodeNotReady' }, summary: 'Node a is not ready' });
  const [message, ...others] = slackFormat(content({ fired: [...many(100), node] }), context);
  const [title, , list, link] = texts(message);
  expect(others).toEqual([]);
  expect(title).toBe('prod: 101 firing');
  expect(list.split('\n')).toHaveLength(11);
  expect(list).toMatch(/^• \[warning\] NodeNotReady: Node a is not ready\n.*… and 91 more$/s);
  expect(link).toBe('<https://kt.example/alerts?cluster=7|Open in kubetide>');
});

test("Slack messages escape a cluster's text and stay within Slack's limits", () => {
  const summary = `<!channel> @here <https://a.example|*click*>\n${'&😀'.repeat(2000)}`;
  const all = many(50, { summary });
  const cluster = { id: 7, name: '<!everyone> @channel' };
  const [message] = slackFormat(
    content({ cluster, fired: all, stillFiring: all, resolved: all, missed: all }),
    context,
  );

  expect(message).toMatchObject({ mrkdwn: false, unfurl_links: false, unfurl_media: false });
  expect(JSON.stringify(message)).not.toMatch(/<!|@here|@channel|<https:\/\/a\.|\\ud[89ab]/);
  for (const { text } of message.blocks) {
    expect(text.text.length).toBeLessThanOrEqual(3000);
    expect(text.text).not.toMatch(/&(?!amp;|lt;|gt;)/);
    if (/click|everyone/.test(text.text)) expect(text).toMatchObject({ type: 'plain_text', emoji: false });
  }
});

test.each([
  [10_000, 5],
  [3_600_000, 240],
])('at an interval of %i ms, an alert lasts %i minutes in Alertmanager', (intervalMs, minutes) => {
  const [[alert]] = alertmanagerFormat(content({ stillFiring: [notification(1)] }), {
    ...context,
    intervalMs,
  });
  expect(Date.parse(alert.endsAt) - context.now).toBe(minutes * 60_000);
});

test('Alertmanager gets every alert, in batches', () => {
  const batches = alertmanagerFormat(content({ fired: many(1), stillFiring: many(1100, {}, 1) }), context);
  expect(batches.map(({ length }) => length)).toEqual([500, 500, 101]);
});

test('a webhook gets every change, and only a count of the unchanged alerts that do not fit', () => {
  const bodies = webhookFormat(
    content({ resolved: many(600, { endsAt: 1 }), stillFiring: many(900, {}, 600) }),
    context,
  );
  expect(
    bodies.map(({ status, alerts, truncatedAlerts }) => [status, alerts.length, truncatedAlerts]),
  ).toEqual([
    ['firing', 500, 1000],
    ['firing', 500, 1000],
  ]);
  expect(bodies.flatMap(({ alerts }) => alerts).filter(({ status }) => status === 'resolved')).toHaveLength(
    600,
  );
});

test('every kind of receiver is told why an alert ended, however long its summary', () => {
  const resolution = 'The rule was deleted.';
  const ended = content({
    missed: [notification(1, { endsAt: 900_000, summary: 'x'.repeat(1000), resolution })],
  });
  expect(texts(slackFormat(ended, context)[0])).toContainEqual(expect.stringContaining(`x… – ${resolution}`));
  expect(alertmanagerFormat(ended, context)).toMatchObject([[{ annotations: { resolution } }]]);
  expect(webhookFormat(ended, context).map(({ alerts }) => alerts[0].annotations.resolution)).toEqual([
    undefined,
    resolution,
  ]);
});

test("Slack gives an alert's labels, and each rule's description and runbook once, as text and a single link", () => {
  const labels = { alertname: 'Big', pod: 'web', label_team: 'core', team: 'core', page: 'yes' };
  const description = `<!channel> *Look*\n${'&'.repeat(980)}`;
  const runbookUrl = `https://wiki.example/a|b?${'&'.repeat(475)}`;
  const [message] = slackFormat(content({ fired: many(2, { labels, description, runbookUrl }) }), context);
  const [, , list, about, runbook, ...rest] = message.blocks.map(({ text }) => text);
  expect(list.text).toContain('Big (page=yes, team=core): web-0');
  expect(about).toMatchObject({
    type: 'plain_text',
    text: expect.stringMatching(/^Big: &lt;!channel&gt; \*Look\* &amp;/),
  });
  expect(runbook.text).toMatch(/^<https:\/\/wiki\.example\/a%7Cb\?(&amp;)+\|Runbook>$/);
  expect(Math.max(about.text.length, runbook.text.length)).toBeLessThanOrEqual(3000);
  expect(rest).toHaveLength(1);

  const rules = many(40).map((each) => ({ ...each, labels: { alertname: each.summary }, runbookUrl }));
  const full = content({ fired: rules, stillFiring: rules, resolved: rules, missed: rules });
  expect(slackFormat(full, context)[0].blocks.length).toBeLessThanOrEqual(50);
});

test('Slack does not call an alert resolved that has only changed teams', () => {
  const ended = many(2, { endsAt: 1, continues: true });
  const [message] = slackFormat(content({ fired: many(1), resolved: ended }), context);
  expect(message.text).toBe('prod: 1 firing, 1 no longer sent here');
});

test('long descriptions make smaller batches, and no change is lost', () => {
  const fired = content({ fired: many(600, { description: '語'.repeat(1000) }) });
  const [posts, hooks] = [alertmanagerFormat(fired, context), webhookFormat(fired, context)];
  expect([posts.flat().length, hooks.flatMap(({ alerts }) => alerts).length]).toEqual([600, 600]);
  for (const body of [...posts, ...hooks]) expect(Buffer.byteLength(JSON.stringify(body))).toBeLessThan(1e6);
});
