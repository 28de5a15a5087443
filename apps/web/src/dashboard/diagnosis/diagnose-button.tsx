import type { ReactNode } from 'react';
import type { ParamChanges } from '../navigation/query-string.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { Button } from '../ui/button.js';

export const DIAGNOSE = { diagnose: 'true' };

/** Whether the URL asks for the page's diagnosis. */
export const useIsDiagnosing = (): boolean => useParams().get('diagnose') === DIAGNOSE.diagnose;

/** Opens the page's diagnosis, unless it is open. `params` gives other changes to the URL. */
export function DiagnoseButton({ params }: { params?: () => ParamChanges }): ReactNode {
  if (useIsDiagnosing()) return null;
  return (
    <Button
      variant="primary"
      title="Find what was unusual at this time"
      onClick={() => setParams({ ...params?.(), ...DIAGNOSE, metric: null })}
    >
      Diagnose
    </Button>
  );
}
