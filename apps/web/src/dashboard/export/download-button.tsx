import { createContext, use, useState, type ReactNode } from 'react';
import { pageWording } from '../api/page-wording.js';
import { Button } from '../ui/button.js';
import './download-button.css';

/** Adds the key in a header. A plain link could carry it only in its address. */
export const SignedFetch = createContext<typeof fetch>(fetch);

export interface Download {
  file: 'metrics' | 'usage' | 'recommendations';
  /** What is null or undefined is left out. `cluster` is a name, since an id may be another cluster's name. */
  params: Record<string, string | string[] | number | boolean | null | undefined>;
}

const UNANSWERED = 'The download failed. Check that the kubetide server is running.';

/** Resolves to what went wrong, or null. */
async function save(
  signedFetch: typeof fetch,
  { file, params }: Download,
  name: string,
): Promise<string | null> {
  const given = Object.entries(params).flatMap(([key, value]) =>
    value == null ? [] : [[key, String(value)]],
  );
  const response = await signedFetch(`/export/${file}.csv?${new URLSearchParams(given).toString()}`);
  if (!response.ok) {
    const { errors, message } = (await response.json()) as {
      errors?: { message: string }[];
      message?: string;
    };
    return pageWording(errors?.[0]?.message ?? message ?? UNANSWERED);
  }
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement('a'), { href, download: `${name}.csv` }).click();
  URL.revokeObjectURL(href);
  return null;
}

interface DownloadButtonProps {
  download: Download;
  /** The saved file's, without its ending. */
  name?: string;
  quiet?: boolean;
}

export function DownloadButton({ download, name = download.file, quiet }: DownloadButtonProps): ReactNode {
  const signedFetch = use(SignedFetch);
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string | null>(null);

  async function start(): Promise<void> {
    if (busy) return;
    setBusy(true);
    setProblem(await save(signedFetch, download, name).catch(() => UNANSWERED));
    setBusy(false);
  }

  return (
    <span className="download row">
      {problem && <span role="alert">{problem}</span>}
      <Button variant={quiet ? 'quiet' : 'plain'} aria-busy={busy} onClick={() => void start()}>
        Download CSV
      </Button>
    </span>
  );
}
