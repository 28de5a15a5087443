import { KubeError, type Connection, type KubeClient, type SourceClient } from '#platform/kubernetes';
import type { Check } from './connection-report.js';

/** The context that the checks of one connection test share. */
export interface TestContext {
  client: KubeClient;
  connection: Connection;
  source: SourceClient;
  /** False for a registered cluster that has turned cAdvisor metrics off. */
  readsCadvisor: boolean;
  /** The timeout of each request. */
  timeoutMs: number;
  /** Milliseconds since the epoch. */
  now: number;
}

/** What went wrong, and how to fix it. */
export interface Finding {
  message: string;
  remedy: string;
}

export function passed(name: string, message: string): Check {
  return { name, ok: true, required: true, message, remedy: null };
}

export function failed(name: string, { message, remedy }: Finding): Check {
  return { name, ok: false, required: true, message, remedy };
}

export const optional = (check: Check): Check => ({ ...check, required: false });

/** Returns a request's result, or the KubeError that it failed with. Any other error is a bug, and is thrown. */
export async function outcomeOf<T>(request: Promise<T>): Promise<T | KubeError> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof KubeError) return error;
    throw error;
  }
}
