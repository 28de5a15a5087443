import 'reflect-metadata';
import type { Server as HttpsServer } from 'node:https';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import type { NextFunction, Request, Response } from 'express';
import { ClusterRegistry } from '#core/clusters';
import { Authenticator } from '#features/auth';
import { prometheusErrors } from '#features/promql';
import { RequestBudget } from '#platform/api';
import { headStarts } from '#platform/common';
import { AppModule, type AppOptions } from './app.module.js';
import { withinBudget } from './budget/http-budget.js';
import { allowOrigins } from './cross-origin.js';
import { graphqlBody } from './graphql-body.js';
import { HttpAdapter } from './http-adapter.js';
import { HttpErrorsFilter } from './http-errors.filter.js';
import { RequestMetrics } from './monitoring/request-metrics.js';
import { nestLogger } from './nest-logger.js';
import { acceptPublicPath } from './public-path.js';
import type { TlsCertificate } from './tls-certificate.js';
import { securityHeaders, webPages } from './web-pages.js';

/** Creates the whole server, with its database migrated, ready to listen. */
export async function createApp(
  options: AppOptions,
  certificate?: TlsCertificate,
): Promise<NestExpressApplication> {
  const app = await NestFactory.create<NestExpressApplication>(
    AppModule.forRoot(options),
    new HttpAdapter(),
    {
      logger: nestLogger(options.log),
      bodyParser: false,
      abortOnError: false,
      httpsOptions: certificate?.pair,
    },
  );
  certificate?.reloadOn(app.getHttpServer() as HttpsServer);
  acceptPublicPath(app.getHttpServer(), options.settings.publicUrl);
  // An ETag is useless on the reply to a POST. Static files get their own ETags.
  app.disable('etag');
  app.useGlobalFilters(new HttpErrorsFilter(options.log));
  app.use(app.get(RequestMetrics).middleware);
  app.use(securityHeaders, webPages(options.settings));
  allowOrigins(app, options.settings);
  app.use(['/graphql', '/api/v1'], (_request: Request, response: Response, next: NextFunction) => {
    response.on('close', headStarts.begin());
    next();
  });
  app.use(['/graphql', '/export', '/prometheus', '/metrics'], app.get(Authenticator).middleware);
  app.use('/api/v1', prometheusErrors, app.get(Authenticator).middlewareWithPasswords);
  // /metrics is left out, so that it still answers when the budget is used up.
  app.use(['/graphql', '/export', '/prometheus', '/api/v1'], withinBudget(app.get(RequestBudget)));
  const registry = app.get(ClusterRegistry);
  app.use(['/graphql', '/api/v1'], (_request: Request, _response: Response, next: NextFunction) => {
    registry.expectLookup();
    next();
  });
  app.use('/graphql', graphqlBody);
  return app;
}
