import type { CgroupReading } from './reading.js';
import { labelName, type SampleLine } from './text-format.js';

export type CgroupOwner = Pick<CgroupReading, 'pod' | 'child' | 'container'>;

const CONTAINER = labelName('container');
const NAME = labelName('name');
const NAMESPACE = labelName('namespace');
const POD = labelName('pod');

/**
 * Matches `podUID` under the cgroupfs driver and `kubepods-burstable-podUID.slice` under systemd, at any depth, and
 * what follows. A runtime whose driver differs from the kubelet's puts a colon in place of the last slash.
 */
const POD_PATH = /[/-]pod([^/.:]{1,64})(?:\.slice)?(?:[/:](.+))?$/;
/** The name that CRI-O and Docker give a container: k8s_CONTAINER_POD_NAMESPACE_UID_ATTEMPT. */
const RUNTIME_NAME = /^k8s_([^_]+)_[^_]+_[^_]+_([^_]+)_\d+$/;

/** Some runtimes call the sandbox POD. */
const withoutSandbox = (container: string): string => (container === 'POD' ? '' : container);

/**
 * Says whose cgroup a line is about, or returns null if it is not needed. The path decides, because some runtimes omit
 * labels, and a recreated pod can have the name of one that is still terminating.
 */
export function ownerOfCgroup(id: string, line: SampleLine): CgroupOwner | null {
  if (id === '/') return { pod: '', child: '', container: '' };
  if (!id.startsWith('/')) return ownerFromLabels(id, line);
  const pods = id.indexOf('kubepods');
  if (pods < 0) return null;
  const [, uid, child = ''] = POD_PATH.exec(id.slice(pods)) ?? [];
  // A container's cgroup already includes those that are nested in it.
  if (!uid || child.includes('/')) return null;
  return { pod: uid.replaceAll('_', '-'), child, container: child && withoutSandbox(line.label(CONTAINER)) };
}

/** With PodAndContainerStatsFromCRI, the runtime writes the lines, and `id` may be only the container's ID. */
function ownerFromLabels(id: string, line: SampleLine): CgroupOwner | null {
  const [, container = line.label(CONTAINER), uid] = RUNTIME_NAME.exec(line.label(NAME)) ?? [];
  const name = line.label(POD);
  if (!id || !(uid ?? name)) return null;
  return { pod: uid ?? `${line.label(NAMESPACE)}/${name}`, child: id, container: withoutSandbox(container) };
}
