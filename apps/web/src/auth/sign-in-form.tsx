import { useState, useTransition, type ReactNode, type SubmitEvent } from 'react';
import { keyInPastedText } from './key-text.js';
import type { SignInProblem } from './session.js';
import './sign-in-form.css';
import { hasSingleSignOn } from './single-sign-on.js';

interface SignInFormProps {
  problem?: SignInProblem;
  initialKey?: string;
  signIn: (key: string) => Promise<void>;
  signInAtProvider: () => void;
}

export function SignInForm({
  problem,
  initialKey = '',
  signIn,
  signInAtProvider,
}: SignInFormProps): ReactNode {
  const [text, setText] = useState(initialKey);
  const [checking, startChecking] = useTransition();
  const alert = problem && !checking && <p role="alert">{problem.message}</p>;
  const isAboutKey = problem?.kind !== 'single-sign-on';

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    startChecking(() => signIn(keyInPastedText(text)));
  }

  return (
    <main className="sign-in">
      <form onSubmit={submit}>
        <h1>Sign in to kubetide</h1>
        {!isAboutKey && alert}
        {hasSingleSignOn && (
          <>
            <button type="button" autoFocus onClick={signInAtProvider}>
              Use single sign-on
            </button>
            <hr />
          </>
        )}
        <label htmlFor="key">Key</label>
        <input
          id="key"
          type="password"
          autoComplete="current-password"
          autoFocus={!hasSingleSignOn}
          required
          aria-describedby="key-help"
          aria-invalid={problem?.kind === 'refused'}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        {isAboutKey && alert}
        <button disabled={checking} className={hasSingleSignOn ? 'secondary' : undefined}>
          Sign in
        </button>
        <p id="key-help">
          Paste an API key, or the admin key. That one is in the file <code>admin.key</code> in the server’s
          data folder, or is the value of <code>KUBETIDE_ADMIN_KEY</code> if that is set. This browser
          remembers the key until you sign out.
        </p>
      </form>
    </main>
  );
}
