/**
 * Why a sign-in failed. The page gets only this word, and has the sentence for it, so that a link cannot put other text
 * on the page. The log gets the details.
 */
export type SignInProblem =
  'unreachable' | 'misconfigured' | 'denied' | 'stale' | 'code' | 'token' | 'internal';

/** Its message is for the log, and has no code, token or secret. */
export class SignInError extends Error {
  constructor(
    readonly problem: SignInProblem,
    message: string,
  ) {
    super(message);
  }
}
