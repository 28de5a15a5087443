import { navigate, useSearch } from 'wouter/use-browser-location';

export interface LogChoice {
  /** Empty for all of them. */
  container: string;
  filter: string;
  previous: boolean;
  /** Never with `previous`, since that run has ended. */
  follow: boolean;
}

export type ChooseLog = (changes: Partial<LogChoice>) => void;

function choose({ container, filter, previous, follow }: Partial<LogChoice>): void {
  const url = new URL(location.href);
  const set = (name: string, value: string): void =>
    value ? url.searchParams.set(name, value) : url.searchParams.delete(name);
  if (container !== undefined) set('logContainer', container);
  if (filter !== undefined) set('logFilter', filter);
  if (previous !== undefined) set('logPrevious', previous ? 'true' : '');
  if (follow !== undefined) set('logFollow', follow ? '' : 'false');
  navigate(url, { replace: true });
}

/** Kept in the URL. wouter's useSearchParams decodes twice, which would spoil a filter such as %20. */
export function useLogChoice(containers: readonly string[]): [LogChoice, ChooseLog] {
  const parameters = new URLSearchParams(useSearch());
  const previous = parameters.get('logPrevious') === 'true';
  const choice = {
    container: containers.find((name) => name === parameters.get('logContainer')) ?? '',
    filter: parameters.get('logFilter') ?? '',
    previous,
    follow: !previous && parameters.get('logFollow') !== 'false',
  };
  return [choice, choose];
}
