import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import type { GraphQLField, GraphQLFieldResolver } from 'graphql';
import { LessThanOrEqual, MoreThan, Repository } from 'typeorm';
import { ApiError, auditDeclaredOn, type Caller, type CallerContext, type Payload } from '#platform/api';
import { isRecord, plainText } from '#platform/common';
import { Clock, DAY_MS, Log } from '#platform/config';
import { findName } from './actions.js';
import { AuditEntry, AuditOutcome } from './audit-entry.js';
import { withoutSecrets } from './withhold.js';

const MAX_ENTRIES = 100_000;
/** Without it, an operator could push everyone else's entries out. */
const MAX_DAILY_ENTRIES_OF_OPERATOR = 1000;
const MAX_REASON_LENGTH = 500;
const INTERNAL_ERROR = "Internal error. The server's log has the cause.";

type Fields = Record<string, unknown>;
type Result = Pick<AuditEntry, 'outcome' | 'subjectId' | 'subjectName' | 'reason'>;

/** Records each mutation before it runs, so that none can take effect unrecorded. */
@Injectable()
export class AuditTrail {
  constructor(
    @InjectRepository(AuditEntry) private readonly entries: Repository<AuditEntry>,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  /** Returns a resolver that runs the mutation, and records it and its outcome. */
  wrapMutation(
    mutation: GraphQLField<unknown, CallerContext, Fields>,
  ): GraphQLFieldResolver<unknown, CallerContext, Fields> {
    const { name, args: inputs, resolve } = mutation;
    const nameQuery = auditDeclaredOn(mutation).audit?.nameQuery;
    return async (source, args, context, info) => {
      if (!context.caller.isAdmin) await this.checkDailyLimit(context.caller);
      const { keyId, name: keyName, person } = context.caller;
      const actor = { keyId, keyName, personId: person?.subject, personEmail: person?.email };
      const storedArguments = withoutSecrets(inputs, args);
      // The name is read first, since the mutation may change it or delete the object.
      const subjectName =
        (await findName(this.entries.manager, nameQuery, args.id)) ?? nameIn(storedArguments);
      const { id } = await this.entries.save({
        at: new Date(this.clock.now()),
        ...actor,
        mutation: name,
        arguments: storedArguments,
        subjectName,
        outcome: AuditOutcome.UNKNOWN,
      });
      const result: Result = { outcome: AuditOutcome.FAILED, subjectId: null, subjectName, reason: null };
      try {
        const payload = (await resolve?.(source, args, context, info)) as Fields & Payload;
        result.subjectId = subjectIdOf(payload);
        result.reason = userErrorText(payload);
        result.outcome = result.reason === null ? AuditOutcome.DONE : AuditOutcome.REFUSED;
        // The mutation has taken effect, so a name that cannot be read must not make it fail.
        result.subjectName ??= await findName(this.entries.manager, nameQuery, result.subjectId).catch(
          () => null,
        );
        return payload;
      } catch (error) {
        // Any other error may quote its input.
        result.reason =
          error instanceof ApiError ? plainText(error.message, MAX_REASON_LENGTH) : INTERNAL_ERROR;
        throw error;
      } finally {
        // The entry is also logged, because the database's admins cannot alter the log.
        this.log.info({ auditId: id, ...actor, mutation: name, ...result }, 'Ran a mutation');
        await this.recordResult(id, result).catch((err: unknown) =>
          this.log.warn({ err, auditId: id }, 'The outcome of a mutation was not recorded'),
        );
      }
    };
  }

  private async checkDailyLimit({ keyId, person }: Caller): Promise<void> {
    const actor = person ? { personId: person.subject } : { keyId: keyId ?? 0 };
    const count = await this.entries.countBy({ ...actor, at: MoreThan(new Date(this.clock.now() - DAY_MS)) });
    if (count >= MAX_DAILY_ENTRIES_OF_OPERATOR)
      throw new ApiError(
        'LIMIT_EXCEEDED',
        `An operator may run ${MAX_DAILY_ENTRIES_OF_OPERATOR} mutations in 24 hours.`,
      );
  }

  private async recordResult(id: number, result: Result): Promise<void> {
    await this.entries.update(id, result);
    if (id > MAX_ENTRIES) await this.entries.delete({ id: LessThanOrEqual(id - MAX_ENTRIES) });
  }
}

function nameIn({ input }: Fields): string | null {
  return (isRecord(input) && typeof input.name === 'string' && input.name.trim()) || null;
}

/** Joins the messages of the user errors, which are safe to store because they never quote a credential. */
function userErrorText({ userErrors }: Payload): string | null {
  if (userErrors.length === 0) return null;
  return plainText(userErrors.map(({ message }) => message).join(' '), MAX_REASON_LENGTH);
}

/** Returns the id of the object that a mutation deleted or saved. */
function subjectIdOf(payload: Fields): string | null {
  const id = [payload.deletedId, ...Object.values(payload).map((part) => isRecord(part) && part.id)].find(
    (found) => typeof found === 'number',
  );
  return id?.toString() ?? null;
}
