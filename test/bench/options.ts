/** What is absent takes the scenario's full size. */
export interface Options {
  nodes?: number;
  clusters?: number;
  hours?: number;
  rounds?: number;
  minutes?: number;
  /** In ms. */
  interval?: number;
  databaseUrl?: string;
  keep?: string;
  profile?: string;
}
