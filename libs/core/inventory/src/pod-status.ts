import type { V1ContainerStatus } from '@kubernetes/client-node';
import { sumBy } from 'es-toolkit';
import type { PodStatus } from '#core/processing';
import { plainText, records, textOrNull } from '#platform/common';
import {
  isConditionTrue,
  isDnsName,
  isFinished,
  kubeletUid,
  notRunningReason,
  summarizePod,
  type V1Pod,
} from '#platform/kubernetes';
import { mayComplete } from './troubles.js';

const MAX_STATUS_LENGTH = 100;

const toStatus = (text: string | null): string | null => text && plainText(text, MAX_STATUS_LENGTH);

const restartCountOf = ({ restartCount }: V1ContainerStatus): number =>
  Number.isSafeInteger(restartCount) && restartCount > 0 ? restartCount : 0;

export function podStatus(pod: V1Pod): PodStatus {
  const { metadata, status } = pod;
  const reported = [...records(status?.initContainerStatuses), ...records(status?.containerStatuses)];
  const isReady = isConditionTrue(pod, 'Ready');
  const shown = summarizePod(pod).status;
  // A container that has restarted is kept after it completes, so that its count stays stored.
  const isListed = (container: V1ContainerStatus): boolean =>
    isDnsName(textOrNull(container.name) ?? '') &&
    (restartCountOf(container) > 0 ||
      container.state?.terminated?.exitCode !== 0 ||
      !mayComplete(pod, container.name));
  return {
    status: shown !== 'Running' ? toStatus(shown) : isReady ? null : 'NotReady',
    // A controller does not count a pod that is being deleted among its ready replicas either.
    ready: isReady && !isFinished(pod) && !metadata?.deletionTimestamp,
    pending: status?.phase === 'Pending',
    isStatic: kubeletUid(pod) !== (metadata?.uid ?? ''),
    restartCount: reported.length > 0 ? sumBy(reported, restartCountOf) : null,
    containers: reported.filter(isListed).map((container) => ({
      name: container.name,
      restartCount: restartCountOf(container),
      status: toStatus(notRunningReason(container)),
    })),
  };
}
