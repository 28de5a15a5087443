import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePermissions } from '../api/permissions.js';
import { Page } from '../ui/page.js';
import './alerts.css';

const SECTIONS = {
  Alerts: '/alerts',
  Rules: '/alerts/rules',
  Silences: '/alerts/silences',
};

interface SectionPageProps {
  section: keyof typeof SECTIONS;
  /** Shown only to operators and admins. */
  actions?: ReactNode;
  children: ReactNode;
}

export function SectionPage({ section, actions, children }: SectionPageProps): ReactNode {
  const { isOperator, seesRules } = usePermissions();
  return (
    <>
      {seesRules && (
        <nav className="section-nav row" aria-label="Alerting">
          {Object.entries(SECTIONS).map(([label, href]) => (
            <Link key={href} href={href} aria-current={label === section}>
              {label}
            </Link>
          ))}
        </nav>
      )}
      <Page title={section} actions={isOperator && actions}>
        {children}
      </Page>
    </>
  );
}

export const crumbsTo = (section: keyof typeof SECTIONS) => [
  { label: 'Alerts', href: SECTIONS.Alerts },
  { label: section, href: SECTIONS[section] },
];
