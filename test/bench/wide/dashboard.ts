import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, type Page, type Request } from 'playwright-core';
import { findChromium } from '../../../scripts/find-chromium.js';
import { acquire } from '../harness/cleanup.js';
import { LOOPBACK } from '../harness/http.js';
import { sum } from '../harness/statistics.js';
import type { Api } from '../systems/api.js';
import { INTERACTIVE_LIMIT_MS } from './task.js';

/** A page has settled once it has sent no request for this long. The wait is not counted. */
const QUIET_MS = 100;
const POLL_MS = 10;
/** Runs in the page. It resolves after the next frame, with whether anything is still loading. */
const IS_LOADING = `new Promise((resolve) => requestAnimationFrame(() => setTimeout(() =>
  resolve(!document.querySelector('main, .graphiql-container') || !!document.querySelector('.loading, main [aria-busy=true]')))))`;

/** The Capacity page shows its data without waiting for these, which are timed as queries. */
const isPlacement = (request: Request): boolean => request.postData()?.includes('query Placements(') ?? false;

export interface Operation {
  query: string;
  variables?: object;
}

/** The dashboard in Chromium, signed in with the admin key. */
export class Dashboard {
  private sent: Request[] = [];
  private readonly pending = new Set<Request>();

  private constructor(private readonly page: Page) {
    page.on('request', (request) => {
      if (request.method() !== 'POST') return;
      this.sent.push(request);
      if (!isPlacement(request)) this.pending.add(request);
    });
    page.on('requestfinished', (request) => this.pending.delete(request));
    page.on('requestfailed', (request) => this.pending.delete(request));
  }

  static async open({ url, key }: Api): Promise<Dashboard> {
    const launch = () =>
      chromium.launch({
        executablePath: findChromium(),
        args: ['--no-proxy-server', `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${LOOPBACK}`],
        // `cleanUp` closes the browser.
        handleSIGINT: false,
      });
    const browser = await acquire(launch, async (launched) => (await launched).close());
    const dashboard = new Dashboard(await browser.newPage({ baseURL: url }));
    await dashboard.visit(`/keys#key=${encodeURIComponent(key)}`);
    return dashboard;
  }

  /** Loads a page as a link from elsewhere would, and times it until all its data shows. */
  async visit(path: string): Promise<{ ms: number; bytes: number; operations: Operation[] }> {
    try {
      const startedAt = performance.now();
      await this.page.goto(path, { timeout: INTERACTIVE_LIMIT_MS });
      const ms = (await this.settledAt(startedAt + INTERACTIVE_LIMIT_MS)) - startedAt;
      const sent = this.sent.filter((request) => !request.failure());
      const bytes = sum(await Promise.all(sent.map(sizeOfReply)));
      return { ms, bytes, operations: sent.map((request) => request.postDataJSON() as Operation) };
    } finally {
      // An open page would refresh itself during the next measurement.
      await this.page.goto('about:blank');
      this.pending.clear();
      this.sent = [];
    }
  }

  private async settledAt(deadline: number): Promise<number> {
    while (performance.now() < deadline) {
      const count = this.sent.length;
      if (this.pending.size > 0 || (await this.page.evaluate<boolean>(IS_LOADING))) {
        await sleep(POLL_MS);
        continue;
      }
      const shownAt = performance.now();
      await sleep(QUIET_MS);
      if (this.sent.length === count) return shownAt;
    }
    throw new Error('It did not finish loading.');
  }
}

/** Throws if the reply has an error. */
async function sizeOfReply(request: Request): Promise<number> {
  const text = (await (await request.response())?.text()) ?? '';
  const { errors } = JSON.parse(text) as { errors?: { message: string }[] };
  if (errors) throw new Error(errors[0]?.message);
  return Buffer.byteLength(text);
}
