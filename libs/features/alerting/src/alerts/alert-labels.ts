import type { ComponentInfo } from '#core/processing';
import type { AlertEntity } from './alert.entity.js';
import { subjectsOf } from './shared-filesystem.js';

export type LabeledAlert = ComponentInfo & Pick<AlertEntity, 'shared' | 'ruleLabels'>;

/** A rule's labels override those of the component, as in Prometheus. */
export const withRuleLabels = (subject: ComponentInfo, { ruleLabels }: LabeledAlert): ComponentInfo =>
  Object.keys(ruleLabels).length > 0 ? { ...subject, labels: { ...subject.labels, ...ruleLabels } } : subject;

/** Returns an alert's subjects as receivers' filters, silences and queries see them. */
export const labeledSubjectsOf = (alert: LabeledAlert): ComponentInfo[] =>
  subjectsOf(alert).map((subject) => withRuleLabels(subject, alert));
