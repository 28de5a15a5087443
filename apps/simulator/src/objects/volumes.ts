import type { Node } from '../model/node.js';
import type { Replica } from '../model/pod.js';
import type { Topology } from '../model/topology.js';
import { GIB } from '../model/units.js';
import { metadataOf, type Collection } from './collection.js';
import { nodes, ZONE_LABEL, zoneOf } from './nodes.js';
import { pvcs } from './static-objects.js';

const DRIVER = 'disks.example.com';
const ATTACH_LIMIT = 25;

/** Each disk is in the zone of its pod's node. */
export function persistentVolumes(topology: Topology): Collection<Replica> {
  const { world } = topology;
  return {
    origins: pvcs(topology).origins,
    objectAt({ claimName: name, node, workload: { namespace, claimBytes = 0, quirk } }) {
      const { uid } = metadataOf(world, 'PersistentVolumeClaim', { name, namespace });
      const inZone = { key: ZONE_LABEL, operator: 'In', values: [zoneOf(node?.index ?? 0)] };
      const source =
        quirk === 'sharesNfs'
          ? { accessModes: ['ReadWriteMany'], nfs: { server: 'files.example.com', path: `/${name}` } }
          : {
              accessModes: ['ReadWriteOnce'],
              csi: { driver: DRIVER, volumeHandle: uid },
              nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [inZone] }] } },
            };
      return {
        metadata: metadataOf(world, 'PersistentVolume', { name: `pvc-${uid}` }),
        spec: {
          ...source,
          capacity: { storage: `${claimBytes / GIB}Gi` },
          claimRef: { namespace, name, uid },
        },
        status: { phase: 'Bound' },
      };
    },
  };
}

export function csiNodes(topology: Topology): Collection<Node> {
  const ofNodes = nodes(topology);
  return {
    ...ofNodes,
    objectAt(node, time) {
      const name = ofNodes.objectAt(node, time)?.metadata.name;
      if (name === undefined) return null;
      return {
        metadata: metadataOf(topology.world, 'CSINode', { name }),
        spec: { drivers: [{ name: DRIVER, nodeID: name, allocatable: { count: ATTACH_LIMIT } }] },
      };
    },
  };
}
