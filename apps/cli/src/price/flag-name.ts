/** Turns a GraphQL field's name into a flag's, such as coreHour into core-hour. */
export const flagName = (field: string): string => field.replace(/[A-Z]/g, '-$&').toLowerCase();
