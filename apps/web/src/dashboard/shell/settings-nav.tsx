import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePermissions } from '../api/permissions.js';
import { ConfigProblemsNotice } from '../config-file/problems-notice.js';

const SECTIONS = [
  { label: 'Clusters', href: '/clusters', needs: null },
  { label: 'Keys', href: '/keys', needs: 'isAdmin' },
  { label: 'Role bindings', href: '/keys/bindings', needs: 'isAdmin' },
  { label: 'Audit trail', href: '/keys/audit', needs: 'isAdmin' },
  { label: 'Prices', href: '/prices', needs: 'isAdmin' },
  { label: 'Receivers', href: '/alerts/receivers', needs: 'isOperator' },
  { label: 'Configuration file', href: '/configuration', needs: 'isAdmin' },
] as const;

type Section = (typeof SECTIONS)[number];

/** The section of Settings that a path is in, if any. */
export const settingsSectionAt = (path: string): Section | undefined =>
  SECTIONS.findLast(({ href }) => `${path}/`.toLowerCase().startsWith(`${href}/`));

export function SettingsNav({ current }: { current: Section }): ReactNode {
  const permissions = usePermissions();
  return (
    <>
      <nav className="section-nav row" aria-label="Settings">
        {SECTIONS.filter(({ needs }) => !needs || permissions[needs]).map((section) => (
          <Link key={section.href} href={section.href} aria-current={section === current}>
            {section.label}
          </Link>
        ))}
      </nav>
      {permissions.isAdmin && <ConfigProblemsNotice />}
    </>
  );
}
