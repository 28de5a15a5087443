import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { ApolloDriver, type ApolloDriverConfig } from '@nestjs/apollo';
import { Module, type DynamicModule } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { GraphQLModule } from '@nestjs/graphql';
import { ScheduleModule } from '@nestjs/schedule';
import type { Response } from 'express';
import { ClustersModule } from '#core/clusters';
import { CollectionModule } from '#core/collection';
import { LiveModule } from '#core/live';
import { QueryModule } from '#core/query';
import { StorageModule } from '#core/storage';
import { AlertingModule } from '#features/alerting';
import { AuthModule, callerOf, Gate } from '#features/auth';
import { CapacityModule } from '#features/capacity';
import { ConfigFileModule } from '#features/config-file';
import { DiagnosisModule } from '#features/diagnosis';
import { ExportModule } from '#features/export';
import { GroupsModule } from '#features/groups';
import { IncidentsModule } from '#features/incidents';
import { NotificationsModule } from '#features/notifications';
import { PricesModule } from '#features/prices';
import { PromqlModule } from '#features/promql';
import { RecommendationsModule } from '#features/recommendations';
import { TimelineModule } from '#features/timeline';
import { UsageModule } from '#features/usage';
import { createErrorFormatter, paceSchema, RequestBudget, withNullableRoots } from '#platform/api';
import { ConfigModule, type Environment } from '#platform/config';
import { DatabaseModule } from '#platform/database';
import { checkSecretKey } from '#platform/secrets';
import { stringifyResult } from './budget/http-budget.js';
import { RequestConnections } from './budget/request-connections.js';
import { explainError } from './explain-error.js';
import { HealthController } from './health.controller.js';
import { DatabaseMetrics } from './monitoring/database-metrics.js';
import { MetricsController } from './monitoring/metrics.controller.js';
import { RequestMetrics } from './monitoring/request-metrics.js';
import { operationLimits } from './operation-limits.js';
import { GraphqlSockets } from './sockets/graphql-sockets.js';

export interface AppOptions extends Environment {
  databaseUrl: string;
}

/** Wires every library into one server. */
@Module({})
export class AppModule {
  static forRoot(options: AppOptions): DynamicModule {
    const requests = new RequestMetrics();
    return {
      module: AppModule,
      imports: [
        ConfigModule.forRoot(options),
        DatabaseModule.forRoot(options.databaseUrl, options.log, (dataSource) =>
          checkSecretKey(dataSource, options.settings),
        ),
        DiscoveryModule,
        ScheduleModule.forRoot(),
        GraphQLModule.forRootAsync<ApolloDriverConfig>({
          driver: ApolloDriver,
          imports: [AuthModule],
          inject: [Gate],
          useFactory: (gate: Gate) => ({
            transformSchema: (schema) => paceSchema(gate.guard(withNullableRoots(schema))),
            autoSchemaFile: true,
            // Apollo validates the schema as it starts.
            buildSchemaOptions: { skipCheck: true },
            sortSchema: true,
            introspection: true,
            // Nest's own GraphiQL loads from a CDN; /playground is bundled.
            graphiql: false,
            includeStacktraceInErrorResponses: false,
            autoTransformHttpErrors: false,
            persistedQueries: false,
            context: ({ res }: { res: Response }) => ({ caller: callerOf(res) }),
            stringifyResult,
            formatError: createErrorFormatter(options.log, explainError),
            plugins: [
              operationLimits,
              requests.plugin,
              ApolloServerPluginCacheControlDisabled(),
              // Without these, an APOLLO_KEY meant for another program would make Apollo send operations to its cloud
              // service.
              ApolloServerPluginUsageReportingDisabled(),
              ApolloServerPluginSchemaReportingDisabled(),
            ],
          }),
        }),
        AuthModule,
        ClustersModule,
        CollectionModule,
        StorageModule,
        QueryModule,
        LiveModule,
        NotificationsModule,
        IncidentsModule,
        AlertingModule,
        TimelineModule,
        DiagnosisModule,
        GroupsModule,
        PricesModule,
        RecommendationsModule,
        UsageModule,
        CapacityModule,
        ExportModule,
        PromqlModule,
        ConfigFileModule,
      ],
      controllers: [HealthController, MetricsController],
      providers: [
        GraphqlSockets,
        DatabaseMetrics,
        RequestConnections,
        { provide: RequestBudget, useValue: new RequestBudget() },
        { provide: RequestMetrics, useValue: requests },
      ],
    };
  }
}
