const ROLE_NAMES = { ADMIN: 'Admin', OPERATOR: 'Operator', VIEWER: 'Viewer' };

export const describeRole = ({ role, logs }: { role: keyof typeof ROLE_NAMES; logs: boolean }): string =>
  ROLE_NAMES[role] + (logs && role !== 'ADMIN' ? ', with logs' : '');
