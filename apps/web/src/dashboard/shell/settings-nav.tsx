import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePermissions } from '../api/permissions.js';

const SECTIONS = [
  { label: 'Clusters', href: '/clusters', needsAdmin: false },
  { label: 'Keys', href: '/keys', needsAdmin: true },
  { label: 'Audit trail', href: '/keys/audit', needsAdmin: true },
  { label: 'Prices', href: '/prices', needsAdmin: true },
  { label: 'Receivers', href: '/alerts/receivers', needsAdmin: true },
];

type Section = (typeof SECTIONS)[number];

/** The section of Settings that a path is in, if any. */
export const settingsSectionAt = (path: string): Section | undefined =>
  SECTIONS.findLast(({ href }) => `${path}/`.toLowerCase().startsWith(`${href}/`));

export function SettingsNav({ current }: { current: Section }): ReactNode {
  const { isAdmin } = usePermissions();
  return (
    <nav className="section-nav row" aria-label="Settings">
      {SECTIONS.filter(({ needsAdmin }) => isAdmin || !needsAdmin).map((section) => (
        <Link key={section.href} href={section.href} aria-current={section === current}>
          {section.label}
        </Link>
      ))}
    </nav>
  );
}
