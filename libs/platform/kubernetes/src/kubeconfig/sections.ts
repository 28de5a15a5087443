import { z } from 'zod';

const text = z
  .string()
  .trim()
  .nullish()
  .transform((value) => value || undefined);
const base64 = text.refine((value = '') => /^[\w+/=\s]*$/.test(value));
// kubectl reads YAML 1.1, in which yes and on are true.
const flag = z.union([z.boolean(), z.stringbool()]).nullish();

export const clusterSection = z.object({
  server: z.url({ protocol: /^https?$/ }),
  'certificate-authority': text,
  'certificate-authority-data': base64,
  'insecure-skip-tls-verify': flag,
  'tls-server-name': text,
  'proxy-url': text.pipe(z.url({ protocol: /^(https?|socks5h?)$/ }).optional()),
  extensions: z.array(z.object({ name: z.string(), extension: z.unknown() })).nullish(),
});

const execSection = z.object({
  apiVersion: z.string(),
  command: z.string().min(1),
  args: z.array(z.coerce.string()).nullish(),
  env: z.array(z.object({ name: z.string(), value: z.coerce.string() })).nullish(),
  installHint: text,
  interactiveMode: z.enum(['Never', 'IfAvailable', 'Always']).nullish(),
  provideClusterInfo: flag,
});

export const userSection = z.object({
  token: text,
  tokenFile: text,
  'client-certificate': text,
  'client-certificate-data': base64,
  'client-key': text,
  'client-key-data': base64,
  username: text,
  password: text,
  as: text,
  'as-uid': text,
  'as-groups': z.array(z.string()).nullish(),
  exec: execSection.nullish(),
  'auth-provider': z.looseObject({ name: z.string() }).nullish(),
});

export type ClusterSection = z.output<typeof clusterSection>;
export type ExecSection = z.output<typeof execSection>;
export type UserSection = z.output<typeof userSection>;
