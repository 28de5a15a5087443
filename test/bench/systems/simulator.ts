import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import type { ClusterOptions } from '#simulator';
import { Child } from '../harness/child.js';
import { tempFolder } from '../harness/folders.js';
import { MINUTE, SECOND } from '../harness/time.js';

const MAIN = fileURLToPath(new URL('main.js', import.meta.resolve('#simulator')));

export interface ServedCluster {
  name: string;
  options: ClusterOptions;
  connection: { server: string; token: string; certificateAuthority: string };
  metricsUrls: string[];
}

/** Starts the simulator with these flags. Use true for a flag without a value, and undefined to omit one. */
export async function runSimulator(flags: Record<string, string | number | true | undefined>) {
  const args = Object.entries(flags).flatMap(([name, value]) =>
    value === undefined ? [] : value === true ? `--${name}` : `--${name}=${value}`,
  );
  const child = Child.start('The simulator', [process.execPath, MAIN, ...args]);
  const { clusters } = await child.jsonLine<{ clusters: [ServedCluster, ...ServedCluster[]] }>(
    '"clusters"',
    3 * MINUTE,
  );
  return { child, clusters };
}

/** The families of cAdvisor's reply that kubetide reads. The peers drop the rest, as a careful operator would. */
const WANTED_FAMILIES =
  'container_(cpu_cfs_(throttled_)?periods_total|fs_(reads|writes)(_bytes)?_total|memory_cache|' +
  'network_(receive|transmit)_packets(_dropped)?_total)';

/**
 * Returns the path of a configuration, for either peer, that scrapes each node as the job `nodes`. With `cadvisorMs`,
 * the job `cadvisor` scrapes each node's cAdvisor that often.
 */
export async function scrapeConfig(
  { connection, metricsUrls }: ServedCluster,
  intervalMs: number,
  cadvisorMs?: number,
) {
  const folder = tempFolder();
  const [caFile, config] = [join(folder, 'ca.crt'), join(folder, 'scrape.yaml')];
  const job = (name: string, subpath: string, everyMs: number) => ({
    job_name: name,
    scheme: 'https',
    scrape_interval: `${everyMs / SECOND}s`,
    scrape_timeout: `${intervalMs / SECOND}s`,
    bearer_token: connection.token,
    tls_config: { ca_file: caFile },
    static_configs: metricsUrls.map((url, index) => {
      const { host, pathname } = new URL(url);
      return { targets: [host], labels: { __metrics_path__: pathname + subpath, instance: String(index) } };
    }),
  });
  const jobs: object[] = [job('nodes', '', intervalMs)];
  if (cadvisorMs) {
    const keep = { source_labels: ['__name__'], regex: WANTED_FAMILIES, action: 'keep' };
    jobs.push({ ...job('cadvisor', '/cadvisor', cadvisorMs), metric_relabel_configs: [keep] });
  }
  await writeFile(caFile, connection.certificateAuthority);
  await writeFile(config, stringify({ scrape_configs: jobs }));
  return config;
}
