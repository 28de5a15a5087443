// Writes schema.graphql from the built server, which needs a database to start, and then the files made from it.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GraphQLSchemaHost } from '@nestjs/graphql';
import { printSchema } from 'graphql';
import { Clock, createLog, parseSettings } from '#platform/config';
import { startPrivatePostgres } from '#platform/database/light';
import { createApp } from '../dist/apps/server/src/create-app.js';
import { configJsonSchema } from '../dist/libs/features/config-file/src/json-schema.js';
import { DASHBOARD_METRICS_FILE, dashboardMetrics } from './dashboard-metrics.js';

const log = createLog('error');
const dataDir = mkdtempSync(join(tmpdir(), 'kubetide-schema-'));
const database = await startPrivatePostgres({ dataDir, log });
try {
  const settings = { ...parseSettings({}), adminKey: 'unused', secretKey: 'unused' };
  const app = await createApp({ databaseUrl: database.url, settings, clock: new Clock(), log });
  await app.init();
  const schemaText = `${printSchema(app.get(GraphQLSchemaHost).schema)}\n`;
  writeFileSync('schema.graphql', schemaText);
  writeFileSync('config.schema.json', configJsonSchema(app.get(GraphQLSchemaHost).schema));
  writeFileSync(DASHBOARD_METRICS_FILE, dashboardMetrics(schemaText));
  await app.close();
} finally {
  await database.stop();
  rmSync(dataDir, { recursive: true });
}
