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
  accessManifest,
  accessObjects,
  type AccessObject,
  type AccessOptions,
  type AccessRule,
} from './access-manifest.js';
export { Backoff, type BackoffOptions } from './backoff.js';
export { readClusterUid } from './cluster-uid.js';
export type { Connection, Pool } from './connection.js';
export { Deadline } from './deadline.js';
export { isRecord, records, textOrNull } from './json.js';
export { KeepAliveAgent, TCP_KEEP_ALIVE_MS } from './keep-alive-agent.js';
export { ALL_KINDS, INVENTORY_KINDS, kinds, supportingKinds, type Kind, type KindName } from './kinds.js';
export { KubeClient, type Query, type RequestOptions, type StreamOptions } from './kube-client.js';
export { KubeError, type KubeErrorKind } from './kube-error.js';
export {
  KubeconfigError,
  kubeconfigSchema,
  parseKubeconfigYaml,
  tidyKubeconfigText,
  type KubeconfigDocument,
} from './kubeconfig-text.js';
export { isDnsName, labelKeyProblem, labelValueProblem } from './labels.js';
export { acceptMetadata, followPages, listPage, listPages, type ListPage } from './list-pages.js';
export * from './logs/index.js';
export { isNodeReady, isVirtualNode, nodeLoad } from './nodes.js';
export {
  CONFIG_HASH,
  groupOf,
  isOfKind,
  kindOfOwner,
  kubeletUid,
  MAX_OWNER_LINKS,
  ownerOf,
  type Owner,
} from './owners.js';
export { parseLabelSelector, SelectorError } from './parse-selector.js';
export { plainText } from './plain-text.js';
export { isFinished, podResources, type ContainerResources, type PodResources } from './pod-resources.js';
export { addQuantities, bytesQuantity, coresQuantity, parseQuantity } from './quantity.js';
export { isBatchKind, jobLabel, nameStem, recurringJobName, runName } from './recurring-jobs.js';
export { isRefusedAddress, lookupAllowed, refusedAddressError } from './refused-address.js';
export { addResources, eachResource, toResources, type Resources } from './resources.js';
export { formatLabelSelector, matchesSelector, type LabelSelector, type Requirement } from './selector.js';
export { createSource } from './sources/create-source.js';
export { kubeletUrl } from './sources/kubelet-url.js';
export {
  SourceError,
  withRemedy,
  type NodeFailure,
  type ReadNode,
  type Source,
  type SourceNode,
  type SourcePod,
} from './sources/source.js';
export { summaryPath } from './summary.js';
export { transportError } from './transport-error.js';
export { expectedName, trustContext, trustContexts } from './trust.js';
export { WatchedList, type WatchedListOptions } from './watched-list.js';
