import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import type { GraphQLField, GraphQLFieldResolver } from 'graphql';
import { LessThanOrEqual, Repository } from 'typeorm';
import type { CallerContext } from '#api';
import { Clock, Log } from '#config';
import { isRecord } from '#kubernetes';
import { AuditEntry, AuditOutcome } from './audit-entry.js';
import { withoutSecrets } from './withhold.js';

const MAX_ENTRIES = 100_000;

type Given = Record<string, unknown>;

/** Records each mutation before it runs, so that none can take effect unrecorded. */
@Injectable()
export class AuditTrail {
  constructor(
    @InjectRepository(AuditEntry) private readonly entries: Repository<AuditEntry>,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  recording({
    name,
    args: inputs,
    resolve,
  }: GraphQLField<unknown, CallerContext, Given>): GraphQLFieldResolver<unknown, CallerContext, Given> {
    return async (source, args, context, info) => {
      const { keyId, name: keyName } = context.caller;
      const entry = {
        at: new Date(this.clock.now()),
        keyId,
        keyName,
        mutation: name,
        arguments: withoutSecrets(inputs, args),
      };
      const { id } = await this.entries.save({ ...entry, outcome: AuditOutcome.UNKNOWN });
      let end: Pick<AuditEntry, 'outcome' | 'subjectId'> = { outcome: AuditOutcome.FAILED, subjectId: null };
      try {
        const payload = (await resolve?.(source, args, context, info)) as Given;
        const isRefused = Array.isArray(payload.userErrors) && payload.userErrors.length > 0;
        end = {
          outcome: isRefused ? AuditOutcome.REFUSED : AuditOutcome.DONE,
          subjectId: subjectOf(payload),
        };
        return payload;
      } finally {
        // The log is the copy that the database's admins cannot alter.
        this.log.info({ auditId: id, keyId, keyName, mutation: name, ...end }, 'Ran a mutation');
        await this.close(id, end).catch((err: unknown) =>
          this.log.warn({ err, auditId: id }, 'The outcome of a mutation was not recorded'),
        );
      }
    };
  }

  private async close(id: number, end: Pick<AuditEntry, 'outcome' | 'subjectId'>): Promise<void> {
    await this.entries.update(id, end);
    if (id > MAX_ENTRIES) await this.entries.delete({ id: LessThanOrEqual(id - MAX_ENTRIES) });
  }
}

/** A payload has the id of what was deleted, or the thing that was saved. */
function subjectOf(payload: Given): string | null {
  const id = [payload.deletedId, ...Object.values(payload).map((part) => isRecord(part) && part.id)].find(
    (found) => typeof found === 'number',
  );
  return id?.toString() ?? null;
}
