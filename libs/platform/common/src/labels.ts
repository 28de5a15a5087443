const NAME = /^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$/;
const NAME_RULE = "letters, digits, '-', '_' and '.', and start and end with a letter or digit";
const DNS_LABEL = /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/;
const MAX_NAME_LENGTH = 63;
const MAX_PREFIX_LENGTH = 253;

/** Whether the text can be the name of a node, namespace, pod, workload, service or PVC. */
export function isDnsName(text: string): boolean {
  return text.length <= MAX_PREFIX_LENGTH && text.split('.').every((label) => DNS_LABEL.test(label));
}

/** Returns why Kubernetes would reject this label key, or null if it is valid. */
export function labelKeyProblem(key: string): string | null {
  const parts = key.split('/');
  if (parts.length > 2) return "A label key may have only one '/'.";
  const name = parts.pop();
  const [prefix] = parts;

  if (prefix !== undefined) {
    if (prefix.length > MAX_PREFIX_LENGTH) {
      return `A label key's prefix may have at most ${MAX_PREFIX_LENGTH} characters.`;
    }
    if (!isDnsName(prefix)) {
      return "A label key's prefix, before the '/', must be a lower-case DNS name such as example.com.";
    }
  }
  if (!name) return 'A label key needs a name.';
  if (name.length > MAX_NAME_LENGTH)
    return `A label key's name may have at most ${MAX_NAME_LENGTH} characters.`;
  return NAME.test(name) ? null : `A label key's name must consist of ${NAME_RULE}.`;
}

/** Returns why Kubernetes would reject this label value, or null if it is valid. An empty value is valid. */
export function labelValueProblem(value: string): string | null {
  if (value.length > MAX_NAME_LENGTH) return `A label value may have at most ${MAX_NAME_LENGTH} characters.`;
  return value === '' || NAME.test(value) ? null : `A label value must consist of ${NAME_RULE}.`;
}

/** The name under which notifications and exports carry a Kubernetes label. Prometheus accepts it. */
export const exportedLabelName = (key: string): string => `label_${key.replace(/\W/g, '_')}`;
