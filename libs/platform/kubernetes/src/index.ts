export type {
  KubernetesObject,
  V1Container,
  V1LimitRange,
  V1Node,
  V1PersistentVolumeClaim,
  V1Pod,
  V1PodTemplateSpec,
  V1ResourceQuota,
  V2HorizontalPodAutoscaler,
} from '@kubernetes/client-node';
export {
  CGROUP_METRICS,
  INTERFACE_METRICS,
  type CadvisorReading,
  type CgroupMetric,
  type CgroupReading,
  type InterfaceMetric,
  type InterfaceReading,
} from './cadvisor/reading.js';
export { waitingReplies } from './client/body.js';
export type { Connection } from './client/connection.js';
export { Deadline } from './client/deadline.js';
export { TCP_KEEP_ALIVE_MS } from './client/tls-dialer.js';
export { KubeClient, type RequestOptions } from './client/kube-client.js';
export { ErrorWithRemedy, KubeError, messageWithRemedy, type KubeErrorKind } from './client/kube-error.js';
export {
  KubeconfigError,
  kubeconfigSchema,
  parseKubeconfigYaml,
  normalizeKubeconfigText,
  type KubeconfigDocument,
} from './client/kubeconfig-text.js';
export { isLoopbackAddress, isRefusedAddress, lookupAllowed } from './client/refused-address.js';
export { transportError } from './client/transport-error.js';
export { ContextError } from './kubeconfig/context-error.js';
export { decodePem, readContext, type ContextCredentials, type KubeContext } from './kubeconfig/context.js';
export { readKubeconfigFile, type KubeconfigFile } from './kubeconfig/kubeconfig-file.js';
export { logIn, usesPlugin } from './kubeconfig/login.js';
export { readNamedFile } from './kubeconfig/named-file.js';
export { Backoff } from './lists/backoff.js';
export { listEach } from './lists/list-each.js';
export { acceptMetadata, followPages, listPage, listPages, type ListPage } from './lists/list-pages.js';
export { objectKey } from './lists/object-store.js';
export { WatchedList, type WatchedListOptions } from './lists/watched-list.js';
export type { ContainerAddress } from './logs/container-address.js';
export { containerRun, readContainerRun, type ContainerRun } from './logs/container-run.js';
export { LogCursor } from './logs/log-cursor.js';
export { lineFilter, type LogEntry } from './logs/log-entry.js';
export { MAX_LINE_BYTES } from './logs/log-splitter.js';
export { newestLines } from './logs/newest-lines.js';
export { readEndedLog, readLog, type ContainerLog } from './logs/read-log.js';
export { streamLog, type LogQuery } from './logs/stream-log.js';
export { readClusterUid } from './objects/cluster-uid.js';
export { withoutOutput } from './objects/command-output.js';
export { eventCount, type KubeEvent } from './objects/events.js';
export {
  ALL_KINDS,
  INVENTORY_KINDS,
  kinds,
  pathInNamespace,
  placementKinds,
  supportingKinds,
  type Kind,
  type KindName,
} from './objects/kinds.js';
export { countGpus } from './objects/count-gpus.js';
export {
  podGpuDevices,
  sumGpuDevices,
  toGpuDevices,
  type GpuDevices,
  type PodGpuDevices,
} from './objects/gpu-devices.js';
export { isDnsName, labelKeyProblem, labelValueProblem } from '#platform/common';
export {
  exportedLabels,
  inheritedLabel,
  isGeneratedLabel,
  isVersionLabel,
  selectableLabel,
  selectableLabels,
  type LabelSources,
} from './objects/inherited-labels.js';
export { isNodeReady, isVirtualNode, allocatedOnNode } from './objects/nodes.js';
export {
  CONFIG_HASH,
  groupOf,
  isOfKind,
  kindOfOwner,
  kubeletUid,
  MAX_OWNER_LINKS,
  ownerOf,
  type Owner,
} from './objects/owners.js';
export { parseLabelSelector, SelectorError } from './objects/parse-selector.js';
export {
  containerSpecs,
  isFinished,
  peakAmount,
  podResources,
  resourceFields,
  type ContainerResources,
  type PodResources,
} from './objects/pod-resources.js';
export { conditionOf, isConditionTrue, notRunningReason, summarizePod } from './objects/pod-summary.js';
export { isBatchKind, jobLabel, nameStem, recurringJobName, runName } from './objects/recurring-jobs.js';
export { eachResource, toResources, type ResourceAmounts } from './objects/resources.js';
export {
  formatLabelSelector,
  matchesSelector,
  type LabelSelector,
  type SelectorRequirement,
} from './objects/selector.js';
export { chooseProxy, throughProxy } from './proxy/choose-proxy.js';
export { isForwarded, outboundAgent } from './proxy/outbound-agent.js';
export { outboundDispatcher } from './proxy/outbound-dispatcher.js';
export { loginError, PROXY_LOGIN_NEEDED } from './proxy/proxy-errors.js';
export { DIRECT, ProxyServer, ProxyUrlError } from './proxy/proxy-url.js';
export { rbacManifest, rbacObjects, type RbacObject, type RbacOptions } from './rbac/rbac-manifest.js';
export { APPLY_RBAC_MANIFEST, type RbacRule } from './rbac/rbac-rule.js';
export { relayManifest } from './relay/relay-manifest.js';
export { kubeletUrl } from './sources/kubelet-url.js';
export { METRICS_GROUP } from './sources/metrics-api-source.js';
export type { NodeUsage, PodUsage, Usage } from './sources/node-usage.js';
export type {
  NodeFailure,
  NodeReply,
  ReadCadvisor,
  ReadNode,
  SourceClient,
  SourceDescriptor,
  SourceNode,
  SourcePod,
} from './sources/source.js';
export { sources } from './sources/sources.js';
export { summaryPath } from './sources/summary.js';
