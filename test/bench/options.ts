/** The fleets of the `wide` scenario. */
export type FleetName = 'small' | 'nodes' | 'clusters' | 'churn';

/** The command-line options. An omitted size defaults to the scenario's full size. */
export interface Options {
  nodes?: number;
  clusters?: number;
  fleet?: FleetName;
  hours?: number;
  rounds?: number;
  minutes?: number;
  /** In ms. */
  interval?: number;
  seed?: number;
  /** False with --no-cadvisor. */
  cadvisor: boolean;
  messy?: true;
  databaseUrl?: string;
  keep?: string;
  profile?: string;
}
