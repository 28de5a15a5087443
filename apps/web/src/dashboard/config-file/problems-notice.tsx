import type { ReactNode } from 'react';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { Notice } from '../ui/states.js';
import { ReadConfigFile } from './operations.js';

/** Lists the problems of the configuration file, if it has any. Only an admin may read them. */
export function ConfigProblemsNotice(): ReactNode {
  const file = useRefreshingQuery({ query: ReadConfigFile }).data?.configFile;
  if (!file?.problems.length) return null;
  return (
    <Notice tone="bad">
      <p>
        <strong>The configuration file was not applied.</strong> Nothing changes until{' '}
        <code>{file.path}</code> is fixed.
      </p>
      {file.problems.map(({ line, field, message }) => (
        <p key={[line, field, message].join()}>
          {line !== null && <strong>Line {line}: </strong>}
          {message} {field && <code className="muted">{field}</code>}
        </p>
      ))}
    </Notice>
  );
}
