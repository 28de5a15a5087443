// What a process and all its descendants use, from Linux's /proc.
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from './statistics.js';
import { SECOND } from './time.js';

const TICKS_PER_SECOND = 100;

/** Empty for a process that has just ended. */
const read = (pid: number, file: string) => readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '');

export async function processTree(pid: number): Promise<number[]> {
  const children = (await read(pid, `task/${pid}/children`)).split(' ').filter(Boolean).map(Number);
  return [pid, ...(await Promise.all(children.map(processTree))).flat()];
}

export interface Usage {
  total: number;
  /** The part of the first process, which for kubetide is Node's. */
  own: number;
}

async function overTree(pid: number, measure: (pid: number) => Promise<number>): Promise<Usage> {
  const figures = await Promise.all((await processTree(pid)).map(measure));
  return { total: sum(figures), own: figures[0] ?? 0 };
}

/** User and system time. A process that has ended is counted in its parent's. */
export function cpuSeconds(root: number): Promise<Usage> {
  return overTree(root, async (pid) => {
    const afterName = (await read(pid, 'stat')).replace(/^.*\) /, '').split(' ');
    return sum(afterName.slice(11, 15).map(Number)) / TICKS_PER_SECOND;
  });
}

/** Proportional set size, in which a shared page is divided among its users. */
export function memoryBytes(root: number): Promise<Usage> {
  return overTree(
    root,
    async (pid) => 1024 * Number(/^Pss:\s+(\d+)/m.exec(await read(pid, 'smaps_rollup'))?.[1] ?? 0),
  );
}

/** One reading a second, until `work` has settled. */
export async function memoryDuring(root: number, work: Promise<unknown>): Promise<Usage[]> {
  const settled = Promise.allSettled([work]);
  const readings: Usage[] = [];
  do readings.push(await memoryBytes(root));
  while (!(await Promise.race([settled, sleep(SECOND)])));
  return readings;
}
