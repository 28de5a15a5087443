import { PayloadTooLargeException } from '@nestjs/common';
import { text, type Request, type Response } from 'express';
import { badInput } from '#platform/api';

const MAX_BODY_BYTES = 2 ** 20;
const FORM_TYPE = 'application/x-www-form-urlencoded';
const readText = text({ type: FORM_TYPE, limit: MAX_BODY_BYTES });

/** Returns the parameters of the body, followed by those of the URL. */
export async function readForm(request: Request, response: Response): Promise<URLSearchParams> {
  const error = await new Promise((resolve) => readText(request, response, resolve));
  if ((error as { status?: number } | undefined)?.status === 413)
    throw new PayloadTooLargeException('A request may be at most 1 MiB.');
  if (error) throw badInput(`The body is not a valid form (${FORM_TYPE}).`);
  const body = (request.body as string | undefined) ?? '';
  return new URLSearchParams(`${body}&${/\?([^#]*)/.exec(request.url)?.[1] ?? ''}`);
}
