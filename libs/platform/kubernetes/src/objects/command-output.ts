// A kubelet quotes what a probe or a lifecycle hook printed. That may hold secrets, so it is treated like a log.

/** What follows these words comes from the container. OpenShift writes "probe error", and adds the response's body. */
const OUTPUT =
  /(?<=\bprobe (?:failed|warning|error|errored|errored and resulted in \w+ state): |lifecycle hook (?=[(…])).+/s;
/** The usual causes. They are fixed words, so they can be kept. */
const CAUSE =
  /statuscode: \d{3}\b|connection (?:refused|reset)|no route to host|deadline exceeded|timed out|timeout/;

/** Removes the output of a probe or a lifecycle hook from a kubelet's message. */
export const withoutOutput = (message: string): string =>
  message.replace(OUTPUT, (output) => ['…', ...(CAUSE.exec(output) ?? [])].join(' '));
