// How values and components are written in messages for people.
import { memoize } from 'es-toolkit';
import { Level, type ComponentInfo, type Unit } from '#core/processing';

const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

const numberFormat = memoize(
  (digits: number) => new Intl.NumberFormat('en', { maximumSignificantDigits: digits }),
);

export function formatValue(unit: Unit, value: number, digits = 4): string {
  const format = (number: number): string => numberFormat(digits).format(number);
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(1, value)) / 10));
  const bytes = `${format(value / 1024 ** power)} ${BYTE_UNITS[power] ?? ''}`;
  switch (unit) {
    case 'cores':
      return format(value) === '1' ? '1 core' : `${format(value)} cores`;
    case 'gpus':
      return format(value) === '1' ? '1 GPU' : `${format(value)} GPUs`;
    case 'bytes':
      return bytes;
    case 'bytesPerSecond':
      return `${bytes}/s`;
    case 'perSecond':
      return `${format(value)}/s`;
    case 'fraction':
      return `${format(value * 100)}%`;
    case 'count':
      return format(value);
  }
}

function kindOf({ level, workloadKind }: ComponentInfo): string {
  if (level === Level.WORKLOAD) return workloadKind ?? '';
  if (level === Level.CLAIM) return 'PVC';
  return level.charAt(0) + level.slice(1).toLowerCase();
}

/** For example, "Deployment shop/web". */
export function describeComponent(component: ComponentInfo): string {
  const { level, name, namespace, pod } = component;
  const path = [level !== Level.NAMESPACE && namespace, level === Level.CONTAINER && pod, name];
  return `${kindOf(component)} ${path.filter(Boolean).join('/')}`;
}

/** Returns the path of a component's page. It must match the dashboard's routes. */
export function componentPath(clusterId: number, component: ComponentInfo): string {
  const { level, name, namespace, workloadKind, pod } = component;
  const inNamespace = ['namespaces', namespace];
  const segments = {
    CLUSTER: [],
    NODE: ['nodes', name],
    NAMESPACE: inNamespace,
    WORKLOAD: [...inNamespace, 'workloads', workloadKind, name],
    POD: [...inNamespace, 'pods', name],
    CONTAINER: [...inNamespace, 'pods', pod, 'containers', name],
    CLAIM: [...inNamespace, 'claims', name],
  }[level];
  return ['/cluster', clusterId, ...segments.map((segment) => encodeURIComponent(segment ?? ''))].join('/');
}
