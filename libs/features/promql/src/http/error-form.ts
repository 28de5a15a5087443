import type { RequestHandler } from 'express';
import { setErrorForm } from '#platform/api';

const ERROR_TYPES: Record<number, string> = {
  400: 'bad_data',
  401: 'unauthorized',
  403: 'forbidden',
  404: 'not_found',
  405: 'bad_data',
  413: 'bad_data',
  422: 'execution',
  429: 'unavailable',
  503: 'unavailable',
};

export const errorBody = (errorType: string, error: string): object => ({
  status: 'error',
  errorType,
  error,
});

/** Middleware that gives Prometheus' form to the errors of authentication, the budget and the database. */
export const prometheusErrors: RequestHandler = (_request, response, next) => {
  setErrorForm(response, (status, message) => errorBody(ERROR_TYPES[status] ?? 'internal', message));
  next();
};
