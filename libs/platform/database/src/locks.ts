/**
 * The key of a PostgreSQL advisory lock: the hash of a name, and optionally a number. A key without a number is
 * distinct from every key that has one, even 0.
 */
export interface Lock {
  name: string;
  id?: number;
}

const perCluster =
  (name: string) =>
  (clusterId: number): Lock => ({ name, id: clusterId });

/** Every advisory lock. Never change a key: replicas of two versions run side by side during a rolling update. */
export const LOCKS = {
  /** Held while the schema changes or a backup is restored. A backup holds it briefly, in shared mode, as it starts. */
  migrations: { name: 'kubetide migrations' },
  /** Held in shared mode for the whole of a backup. Migrations wait for it. */
  backups: { name: 'kubetide backups' },
  /** Held while partitions are created or dropped. */
  partitions: { name: 'kubetide partitions' },
  /** Held while expired history is removed, and by jobs during which none may be removed. */
  retention: { name: 'kubetide retention', id: 0 },

  /** Held while the configuration file is applied, and taken before the locks of the edits. */
  configFile: { name: 'kubetide configuration file' },

  // Each of these is held during an edit, so that limits and unique names that were checked still hold at the commit.
  clusters: { name: 'kubetide clusters' },
  apiKeys: { name: 'kubetide keys' },
  alertRules: { name: 'kubetide rules' },
  receivers: { name: 'kubetide receivers' },
  prices: { name: 'kubetide prices' },

  /** Held while a cluster's history is sealed or removed. */
  history: perCluster('kubetide history'),
  /** Held while a cluster's alerts are written. */
  alerts: perCluster('kubetide alerts'),
  /** Held while a cluster's incidents are written. */
  incidents: perCluster('kubetide incidents'),
} as const;
