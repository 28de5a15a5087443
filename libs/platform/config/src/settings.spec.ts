import { expect, test } from '@jest/globals';
import { duration } from './duration.js';
import { parseSettings } from './settings.js';

test('the defaults are loopback, an interval of one minute and a private database', () => {
  expect(parseSettings({ KUBETIDE_PORT: 'tcp://injected:80', KUBETIDE_DATABASE_URL: '' })).toEqual({
    listen: { host: '127.0.0.1', port: 4000 },
    dataDir: expect.stringMatching(/kubetide$/),
    inClusterSource: 'API_PROXY',
    inClusterDir: '/var/run/secrets/kubernetes.io/serviceaccount',
    intervalMs: 60_000,
    retentionDays: 15,
    rollupRetentionDays: 400,
    cpuPercentile: 95,
    memoryMargin: 1.15,
    minCpuCores: 0.01,
    minMemoryBytes: 100 * 2 ** 20,
    exportedLabels: ['team'],
    poolLabels: [],
    oidcGroupsClaims: ['groups'],
    sessionLengthMs: 12 * 3_600_000,
    logLevel: 'info',
  });
});

test('a flag wins over its variable, and stray white space is dropped', () => {
  const environment = {
    KUBETIDE_INTERVAL: '5m',
    KUBETIDE_LISTEN: ' [::1]:80\r',
    KUBETIDE_ADMIN_KEY: `${'k'.repeat(16)}\n`,
  };
  expect(parseSettings(environment, { intervalMs: '10s' })).toMatchObject({
    intervalMs: 10_000,
    listen: { host: '::1', port: 80 },
    adminKey: 'k'.repeat(16),
  });
});

test('bad settings are all listed at once, without their values', () => {
  const bad = {
    KUBETIDE_LISTEN: 'hunter2',
    KUBETIDE_DATABASE_URL: 'mysql://root:hunter2@db',
    KUBETIDE_ADMIN_KEY: 'hunter2',
    KUBETIDE_INTERVAL: '7m',
    KUBETIDE_RETENTION: '36h',
    KUBETIDE_LOG_LEVEL: 'hunter2',
  };
  for (const variable of [...Object.keys(bad), 'KUBETIDE_SECRET_KEY'])
    expect(() => parseSettings(bad)).toThrow(variable);
  expect(() => parseSettings(bad)).not.toThrow('hunter2');
});

test.each([
  ['9s', /at least 10s/],
  ['45m', /divide an hour/],
  ['12500ms', /whole seconds/],
  ['60', /with a unit/],
])('an interval of %s is refused', (KUBETIDE_INTERVAL, reason) => {
  expect(() => parseSettings({ KUBETIDE_INTERVAL })).toThrow(reason);
});

test.each([
  ['500ms', 500],
  [' 90s ', 90_000],
  ['1h30m', 5_400_000],
  ['1h 30m', 5_400_000],
  ['1.5h', 5_400_000],
  ['2w', 1_209_600_000],
])('the duration %j is %d ms', (text, ms) => {
  expect(duration.parse(text)).toBe(ms);
});

test.each(['', '5', '1h30', '-5m', '0s', '1M', '1 month', '1,5h', '1s'.repeat(99)])(
  '%j is not a duration',
  (text) => {
    expect(duration.safeParse(text).success).toBe(false);
  },
);

test('the recommendation settings take numbers and quantities', () => {
  expect(parseSettings({ KUBETIDE_CPU_PERCENTILE: '99.5', KUBETIDE_MIN_CPU: '0.05' })).toMatchObject({
    cpuPercentile: 99.5,
    minCpuCores: 0.05,
  });
  const mistakes = {
    KUBETIDE_CPU_PERCENTILE: '0.95',
    KUBETIDE_MEMORY_MARGIN: '15',
    KUBETIDE_MIN_CPU: '10',
    KUBETIDE_MIN_MEMORY: '100m',
  };
  for (const [name, value] of Object.entries(mistakes))
    expect(() => parseSettings({ [name]: value })).toThrow(name);
});

test('the public URL loses its trailing slash, and may hold no secret', () => {
  const parse = (url) => parseSettings({ KUBETIDE_PUBLIC_URL: url }).publicUrl;
  expect(parse(' HTTPS://Kubetide.example.com/ ')).toBe('https://kubetide.example.com');
  for (const url of ['hunter2', 'ftp://hunter2', 'http://a/#key=hunter2', 'http://me:hunter2@a']) {
    expect(() => parse(url)).toThrow('KUBETIDE_PUBLIC_URL');
    expect(() => parse(url)).not.toThrow('hunter2');
  }
});

test('origins are taken as they are pasted, but never as a wildcard', () => {
  const parse = (text) => parseSettings({ KUBETIDE_ALLOWED_ORIGINS: text }).allowedOrigins;
  expect(parse('"HTTPS://Portal.example:443/app?tab=1", http://localhost:5173/\nhttp://[::1]:81,')).toEqual([
    'https://portal.example',
    'http://localhost:5173',
    'http://[::1]:81',
  ]);
  for (const text of ['*', 'https://*.example.com']) expect(() => parse(text)).toThrow(/no wildcard/);
  for (const text of ['null', 'portal.example', 'localhost:5173', 'file:///page.html'])
    expect(() => parse(text)).toThrow(/KUBETIDE_ALLOWED_ORIGINS .* such as https:/);
});

test('label keys are taken as they are pasted, and no two may be exported under one name', () => {
  const parse = (text) => parseSettings({ KUBETIDE_EXPORTED_LABELS: text }).exportedLabels;
  expect(parse('"team", example.com/owner,\nteam,')).toEqual(['team', 'example.com/owner']);
  expect(parse('None')).toEqual([]);
  expect(() => parse('team=core')).toThrow(/KUBETIDE_EXPORTED_LABELS .* must be label keys/);
  expect(() => parse('cost-center,cost.center')).toThrow(/differ only in punctuation/);
  expect(() => parse('a,b,c,d,e,f,g,h,i,j,k')).toThrow(/at most 10/);
  expect(parseSettings({ KUBETIDE_POOL_LABELS: 'pool example.com/pool' }).poolLabels).toEqual([
    'pool',
    'example.com/pool',
  ]);
});

test('a certificate needs its key', () => {
  expect(() => parseSettings({ KUBETIDE_TLS_CERT_FILE: 'tls.crt' })).toThrow(/given together/);
});
