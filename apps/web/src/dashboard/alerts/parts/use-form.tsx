import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { CombinedError } from 'urql';
import { FaultsNotice } from '../../clusters/faults-notice.js';
import { errorAt, placeOf } from '../../clusters/form/faults.js';
import type { Fault } from '../../clusters/operations.js';
import { ErrorNotice } from '../../ui/states.js';

export interface Outcome {
  faults?: Fault[];
  error?: CombinedError;
}

/** A draft whose keys are the names of the API's input fields, so that each fault finds its place. */
export function useForm<Draft extends object>(initial: () => Draft) {
  const [draft, setDraft] = useState(initial);
  const [{ faults = [], error }, setOutcome] = useState<Outcome>({});
  const [busy, setBusy] = useState<string | null>(null);
  const ref = useRef<HTMLFormElement>(null);

  useEffect(() => {
    const invalid = ref.current?.querySelector<HTMLElement>('[aria-invalid="true"]');
    if (invalid) invalid.focus();
    else ref.current?.querySelector('.notice')?.scrollIntoView({ block: 'center' });
  }, [busy]);

  function change(changes: Partial<Draft>): void {
    setDraft({ ...draft, ...changes });
    setOutcome({ faults: faults.filter((fault) => !(placeOf(fault) in changes)) });
  }

  const notices: ReactNode = (
    <>
      {error && <ErrorNotice error={error} />}
      <FaultsNotice faults={faults.filter((fault) => !(placeOf(fault) in draft))} />
    </>
  );

  return {
    ref,
    draft,
    /** The activity under way. */
    busy,
    /** The problems that belong to no field. */
    notices,
    change,
    /** The props of the control for one key. */
    field: <Key extends keyof Draft & string>(key: Key) => ({
      value: draft[key],
      error: errorAt(faults, key),
      onChange: (value: Draft[Key]) => change({ [key]: value } as unknown as Partial<Draft>),
    }),
    run(activity: string, work: () => Promise<Outcome>): void {
      if (busy) return;
      setBusy(activity);
      void work()
        .then(setOutcome)
        .finally(() => setBusy(null));
    },
  };
}

export type Form<Draft extends object> = ReturnType<typeof useForm<Draft>>;
