import type { Command } from 'commander';
import type { RelayFlags } from './settings.js';

const VARIABLES = `
Settings, from the environment:
  KUBETIDE_RELAY_TOKEN            the token that the server gave for this cluster
  KUBETIDE_RELAY_CA               CA certificate in PEM form that verifies the server (default: the public CAs)
  KUBETIDE_IN_CLUSTER_SOURCE      the only source to serve: API_PROXY, KUBELET or METRICS_API (default: the cluster's)
  KUBETIDE_IN_CLUSTER_KUBELET_CA  CA certificate in PEM form that verifies the kubelets (default: the cluster's CA)
  KUBETIDE_IN_CLUSTER_SERVER      URL of the API server (default: taken from the pod's environment)
  KUBETIDE_IN_CLUSTER_DIR         folder with the ServiceAccount's token and ca.crt (default: where Kubernetes mounts them)`;

export function addRelayCommand(program: Command): Command {
  program
    .command('relay')
    .description('run in a cluster that the server cannot reach, and forward its read requests')
    .option('--url <url>', "the server's URL [KUBETIDE_URL]")
    .option('--allow-http', 'allow an http:// URL for a remote server, which sends the token without TLS')
    .addHelpText('after', VARIABLES)
    .action(async (flags: RelayFlags) => {
      const { runRelay } = await import('./run.js');
      await runRelay(flags);
    });
  return program;
}
