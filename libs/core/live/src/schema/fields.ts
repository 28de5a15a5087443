import { Field, Float, Int, type FieldMiddleware } from '@nestjs/graphql';
import { DateTimeScalar, readsLogsOf, type CallerContext } from '#platform/api';
import { plainText } from '#platform/common';
import { withoutOutput } from '#platform/kubernetes';

const MAX_MESSAGE_LENGTH = 2000;

export const text = (description: string) => Field(() => String, { description });
export const texts = (description: string) => Field(() => [String], { description });
export const flag = (description: string) => Field(() => Boolean, { description });
export const count = (description: string) => Field(() => Int, { description });
export const optionalText = (description: string) => Field(() => String, { nullable: true, description });
export const optionalFlag = (description: string) => Field(() => Boolean, { nullable: true, description });
export const optionalCount = (description: string) => Field(() => Int, { nullable: true, description });
export const optionalAmount = (description: string) => Field(() => Float, { nullable: true, description });
export const optionalTime = (description: string) =>
  Field(() => DateTimeScalar, { nullable: true, description });

const withholdOutput: FieldMiddleware<unknown, CallerContext> = async ({ context, info, source }, next) => {
  const message = (await next()) as string | null;
  if (message === null) return null;
  const isShown = info && readsLogsOf(context.caller, info.parentType, source);
  return isShown ? message : withoutOutput(message);
};

/** Declares a field that has a kubelet's message. Only a key that may read logs sees the output in it. */
export const kubeletMessage = (description: string) =>
  Field(() => String, { nullable: true, description, middleware: [withholdOutput] });

/** Converts a timestamp to ms since the epoch. The client library's types say Date, but the API server sends text. */
export function toTime(value: Date | string | undefined): number | null {
  const time = value ? new Date(value).getTime() : NaN;
  return Number.isNaN(time) ? null : time;
}

/** Converts free text from a cluster to one safe line, or to null if it is empty. */
export function toMessage(value: string | null | undefined): string | null {
  return plainText(value ?? '', MAX_MESSAGE_LENGTH) || null;
}

/** The cost of a page of live objects, which takes a request to the API server. */
export const LIVE_PAGE_WEIGHT = 100;
