import { useState, type ReactNode } from 'react';
import { graphql } from '../../api/graphql.js';
import { useRefreshingQuery } from '../../api/use-refreshing-query.js';
import { Checkbox } from '../../forms/checkbox.js';
import { TextField } from '../../forms/text-field.js';
import { CopyBlock } from '../../ui/copy-block.js';
import { ErrorNotice, Loading, Notice } from '../../ui/states.js';
import type { MetricSource } from '../operations.js';

const RelayManifest = graphql(`
  query RelayManifest($url: String!, $image: String!, $source: MetricSource!, $logs: Boolean!) {
    clusterRelayManifest(url: $url, image: $image, source: $source, logs: $logs)
  }
`);

const LOOPBACK = /^\w+:\/\/(localhost|127\.|\[::1\])/;

/** It works for a first token and for a replacement, which a running pod would not notice by itself. */
const tokenCommands = (token: string): string =>
  `kubectl -n kubetide create secret generic kubetide-relay --from-literal=token=${token} --dry-run=client -o yaml | kubectl apply -f - && ` +
  'kubectl -n kubetide rollout restart deployment/kubetide-relay';

export function RelaySteps({ source, token }: { source: MetricSource; token?: string }): ReactNode {
  const [url, setUrl] = useState(window.location.origin);
  const [image, setImage] = useState('');
  const [logs, setLogs] = useState(true);
  const { data, error, retry } = useRefreshingQuery({
    query: RelayManifest,
    variables: { url, image, source, logs },
    frozen: true,
  });
  return (
    <>
      <TextField label="kubetide’s URL" hint="As the cluster reaches it." value={url} onChange={setUrl} />
      {LOOPBACK.test(url) && (
        <Notice tone="warning">
          In a pod, this address is the pod itself. Enter one that the cluster can reach.
        </Notice>
      )}
      <TextField
        label="Image"
        placeholder="registry.example.com/kubetide:VERSION"
        hint="kubetide’s own image, in a registry that the cluster can pull from."
        value={image}
        onChange={setImage}
      />
      <Checkbox label="Let it read pods’ logs" value={logs} onChange={setLogs} />
      <p>
        <strong>1.</strong> Save this manifest as <code>relay.yaml</code>, and run{' '}
        <code>kubectl apply -f relay.yaml</code> as an admin of the cluster.
      </p>
      {error && <ErrorNotice error={error} retry={retry} />}
      {!error &&
        (data ? <CopyBlock label="relay’s manifest" text={data.clusterRelayManifest} /> : <Loading />)}
      <p role="status">
        <strong>2.</strong> Give the relay its token.{' '}
        {token
          ? 'Copy this now. It cannot be shown again.'
          : 'Put it in place of TOKEN. If it is lost, replace it.'}
      </p>
      <CopyBlock label="command that stores the token" text={tokenCommands(token ?? 'TOKEN')} />
    </>
  );
}
