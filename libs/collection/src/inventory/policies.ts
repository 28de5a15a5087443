// Objects that constrain or change the requests and limits of pods.
import type { KubernetesObject } from '#kubernetes';
import { trimObject, type Entry } from './entries.js';
import { autoscaledBy, type Autoscaled } from './templates.js';

export interface AutoscalerEntry extends Entry {
  autoscaled: Autoscaled[];
}

export const trimAutoscaler = (object: KubernetesObject): AutoscalerEntry => ({
  ...trimObject(object),
  autoscaled: autoscaledBy(object),
});

export const trimVerticalAutoscaler = trimObject;
export const trimResourceQuota = trimObject;
export const trimLimitRange = trimObject;
