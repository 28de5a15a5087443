import { createContext, use, useState, type ReactNode } from 'react';
import { BASE_PATH } from '../../base-path.js';
import { pageWording } from '../api/page-wording.js';
import { Button } from '../ui/button.js';
import './download-button.css';

/** A `fetch` that sends the key in a header. A plain download link would have to put the key in its URL. */
export const AuthenticatedFetch = createContext<typeof fetch>(fetch);

export interface Download {
  file: 'metrics' | 'usage' | 'recommendations';
  /**
   * The query parameters; null and undefined are omitted. `cluster` is a name, because an id could be another
   * cluster's name.
   */
  params: Record<string, string | string[] | number | boolean | null | undefined>;
}

const DOWNLOAD_FAILED = 'The download failed. Check that the kubetide server is running.';

/** Downloads the file. Resolves to an error message, or to null on success. */
async function save(
  authenticatedFetch: typeof fetch,
  { file, params }: Download,
  name: string,
): Promise<string | null> {
  const given = Object.entries(params).flatMap(([key, value]) =>
    value == null ? [] : [[key, String(value)]],
  );
  const response = await authenticatedFetch(
    `${BASE_PATH}/export/${file}.csv?${new URLSearchParams(given).toString()}`,
  );
  if (!response.ok) {
    const { errors, message } = (await response.json()) as {
      errors?: { message: string }[];
      message?: string;
    };
    return pageWording(errors?.[0]?.message ?? message ?? DOWNLOAD_FAILED);
  }
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement('a'), { href, download: `${name}.csv` }).click();
  URL.revokeObjectURL(href);
  return null;
}

interface DownloadButtonProps {
  download: Download;
  /** The name of the saved file, without its extension. */
  name?: string;
  quiet?: boolean;
}

export function DownloadButton({ download, name = download.file, quiet }: DownloadButtonProps): ReactNode {
  const authenticatedFetch = use(AuthenticatedFetch);
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string | null>(null);

  async function start(): Promise<void> {
    if (busy) return;
    setBusy(true);
    setProblem(await save(authenticatedFetch, download, name).catch(() => DOWNLOAD_FAILED));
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
