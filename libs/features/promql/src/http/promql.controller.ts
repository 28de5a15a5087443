import { All, Controller, HttpException, NotFoundException, Req, Res } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { once } from 'es-toolkit';
import type { Request, Response } from 'express';
import { callerOf } from '#features/auth';
import { Streamer } from '#features/export';
import { currentWork, type RequestWork } from '#platform/api';
import { Clock } from '#platform/config';
import { PromqlError } from '../engine/errors.js';
import { errorBody } from './error-form.js';
import { readForm } from './form.js';

const STATUSES = { bad_data: 400, execution: 422, canceled: 499, timeout: 503 };
const METHODS = ['GET', 'HEAD', 'POST'];
const HEADERS = { 'Content-Type': 'application/json', 'Cache-Control': 'no-store' };
/** A longer query may take a while to parse, so it waits for its turn. */
const SHORT_QUERY = 2000;

/** The parser, the engine and the table of series take memory, so the first request loads them. */
const loadEndpoints = once(async () => {
  const { endpointAt } = await import('./endpoints.js');
  return endpointAt;
});

/** Serves the Prometheus HTTP API. */
@Controller('api/v1')
export class PromqlController {
  constructor(
    private readonly providers: ModuleRef,
    private readonly streamer: Streamer,
    private readonly clock: Clock,
  ) {}

  @All('*path')
  async serve(@Req() request: Request<{ path: string[] }>, @Res() response: Response): Promise<void> {
    const endpointAt = await loadEndpoints();
    const endpoint = endpointAt(request.params.path.filter(Boolean).join('/'));
    if (!endpoint) throw new NotFoundException('kubetide does not serve this part of the Prometheus API.');
    if (!METHODS.includes(request.method)) {
      response.set('Allow', METHODS.join(', '));
      throw new HttpException('Use GET or POST.', 405);
    }
    const work = currentWork() as RequestWork;
    try {
      const form = await readForm(request, response);
      if ((form.get('query') ?? '').length > SHORT_QUERY || form.has('match[]')) await work.takeTurn();
      const { providers, clock } = this;
      const reply = await endpoint({ form, work, providers, caller: callerOf(response), now: clock.now() });
      if (typeof reply !== 'string')
        await this.streamer.send(response, { headers: HEADERS, chunks: () => reply });
      else if (!work.signal.aborted) response.set(HEADERS).end(reply);
    } catch (error) {
      if (!(error instanceof PromqlError) || work.signal.aborted) throw error;
      response.status(STATUSES[error.kind]).json(errorBody(error.kind, error.message));
    }
  }
}
