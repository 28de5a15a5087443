import { registerEnumType } from '@nestjs/graphql';
import type { ComponentMatch } from '#core/storage';

/** The values are ordered from least to most severe. */
export enum Severity {
  INFO = 'INFO',
  WARNING = 'WARNING',
  CRITICAL = 'CRITICAL',
}

registerEnumType(Severity, {
  name: 'Severity',
  description: 'How urgent an alert is.',
  valuesMap: {
    INFO: { description: 'Needs no action.' },
    WARNING: { description: 'Needs attention within the working day.' },
    CRITICAL: { description: 'Needs attention now.' },
  },
});

/** An alert that has fired, in the form that is sent to receivers. Times are in ms since the epoch. */
export interface AlertNotification {
  alertId: number;
  severity: Severity;
  /**
   * The labels that identify the alert to Alertmanager. They include alertname, severity and cluster. When they
   * change, receivers are told that the old ones have ended.
   */
  labels: Readonly<Record<string, string>>;
  /** One line, which may quote untrusted text from the cluster. */
  summary: string;
  /** The rule's description, which may have several lines. */
  description?: string;
  runbookUrl?: string;
  /** The URL-encoded path of the alert's page in the dashboard, with a leading slash. */
  path: string;
  startsAt: number;
  /** When the alert resolved, or null while it is firing. */
  endsAt: number | null;
  /** Why the alert resolved, as a sentence. */
  resolution?: string;
  /** Set if the alert still fires, and has ended only under these labels or for this receiver. */
  continues?: true;
}

/** An alert that has fired, before it is fitted to a receiver. */
export interface OutgoingAlert extends Pick<AlertNotification, 'alertId' | 'severity'> {
  /**
   * Returns what a receiver with this filter is told, which is nothing unless the alert matches. An alert that several
   * teams share has a notification for each, with different labels.
   */
  notificationsFor(match: ComponentMatch): readonly AlertNotification[];
}

export interface ResolvedAlert extends OutgoingAlert, Pick<AlertNotification, 'endsAt' | 'resolution'> {}

/** One cluster's alerts, after a round or a change to the rules. */
export interface ClusterAlerts {
  cluster: { id: number; name: string; labelMap: Readonly<Record<string, string>> };
  /** All alerts that are firing and not silenced, whether or not receivers have been notified. */
  firing: readonly OutgoingAlert[];
  /** All other alerts that are firing. */
  silenced: readonly OutgoingAlert[];
  /** The alerts that have just resolved, silenced or not. */
  resolved: readonly ResolvedAlert[];
}
