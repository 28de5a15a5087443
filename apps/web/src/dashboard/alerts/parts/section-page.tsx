import type { ReactNode } from 'react';
import { Link } from 'wouter';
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
  actions?: ReactNode;
  children: ReactNode;
}

export function SectionPage({ section, actions, children }: SectionPageProps): ReactNode {
  return (
    <>
      <nav className="alerts-nav row" aria-label="Alerting">
        {Object.entries(SECTIONS).map(([label, href]) => (
          <Link key={href} href={href} aria-current={label === section}>
            {label}
          </Link>
        ))}
      </nav>
      <Page title={section} actions={actions}>
        {children}
      </Page>
    </>
  );
}

export const crumbsTo = (section: keyof typeof SECTIONS) => [
  { label: 'Alerts', href: SECTIONS.Alerts },
  { label: section, href: SECTIONS[section] },
];
