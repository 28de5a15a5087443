import type { ReactNode } from 'react';
import { useRefreshingQuery } from '../../api/use-refreshing-query.js';
import { ReadOnlyPage } from '../../config-file/read-only.js';
import { LoadingOrError } from '../../ui/loading-or-error.js';
import { Page } from '../../ui/page.js';
import { Empty } from '../../ui/states.js';
import { crumbsTo } from '../section-page.js';
import { ReadRules } from './operations.js';
import { RuleForm } from './rule-form.js';

/** Adds a rule, or edits the one with this id. */
export function RulePage({ id }: { id?: string }): ReactNode {
  // Never refreshed, because a save sends only the changes from the rule that the form first showed.
  const query = useRefreshingQuery({ query: ReadRules, variables: {}, frozen: true, pause: !id });
  const saved = query.data?.alertRules.find((rule) => rule.id === id);
  const absent = query.data ? (
    <Empty title="There is no such rule">It may have been deleted.</Empty>
  ) : (
    <LoadingOrError query={query} />
  );
  return (
    <Page title={id ? `Edit ${saved?.name ?? 'a rule'}` : 'Add a rule'} crumbs={crumbsTo('Rules')}>
      {id && !saved ? absent : saved?.inConfigFile ? <ReadOnlyPage /> : <RuleForm key={id} saved={saved} />}
    </Page>
  );
}
