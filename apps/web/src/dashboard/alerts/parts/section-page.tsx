import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePermissions } from '../../api/permissions.js';
import { Page } from '../../ui/page.js';
import '../alerts.css';

const SECTIONS = {
  Alerts: '/alerts',
  Rules: '/alerts/rules',
  Silences: '/alerts/silences',
  Receivers: '/alerts/receivers',
};

interface SectionPageProps {
  section: keyof typeof SECTIONS;
  /** Shown to admins alone. */
  actions?: ReactNode;
  children: ReactNode;
}

export function SectionPage({ section, actions, children }: SectionPageProps): ReactNode {
  const { isAdmin, seesRules } = usePermissions();
  const sections = Object.entries(SECTIONS).filter(([label]) => isAdmin || label !== 'Receivers');
  return (
    <>
      {seesRules && (
        <nav className="alerts-nav row" aria-label="Alerting">
          {sections.map(([label, href]) => (
            <Link key={href} href={href} aria-current={label === section}>
              {label}
            </Link>
          ))}
        </nav>
      )}
      <Page title={section} actions={isAdmin && actions}>
        {children}
      </Page>
    </>
  );
}

export const crumbsTo = (section: keyof typeof SECTIONS) => [
  { label: 'Alerts', href: SECTIONS.Alerts },
  { label: section, href: SECTIONS[section] },
];
