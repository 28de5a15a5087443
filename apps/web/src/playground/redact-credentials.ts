/** What the examples hold in place of a credential. */
const PLACEHOLDER = '"PASTE_HERE"';

// The name as an input field, a JSON key or a variable with a default.
const CREDENTIAL_NAME = /\b\w*(?:token|clientKey|kubeconfig)"?\s*:\s*(?:String\s*!?\s*=\s*)?/;
// Text is saved as it is typed, so a string may lack its closing quotes or run over several lines.
const STRING = /"""[^]*?(?:"""|$)|"(?:\\[^]|[^"\\])*"?/;
const CREDENTIAL = new RegExp(`(${CREDENTIAL_NAME.source})(?:${STRING.source})`, 'gi');

/** An operation or its variables, without the cluster credentials that can be told by their names. */
export function redactCredentials(text: string): string {
  return text.replace(CREDENTIAL, `$1${PLACEHOLDER}`);
}
