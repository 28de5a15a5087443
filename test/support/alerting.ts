const ERRORS = 'userErrors { code field message }';
const RULE =
  'id name enabled severity signal level metric comparison threshold within duration clusterSelector filter { namespace name }';

/** The alerting API of a fleet, across its restarts. */
export function alertingOf(fleet) {
  const mutate = async (name, types, selection, variables) => {
    const entries = Object.entries(types);
    const declared = entries.map(([key, type]) => `$${key}: ${type}!`).join(', ');
    const passed = entries.map(([key]) => `${key}: $${key}`).join(', ');
    return (
      await fleet.app.query(
        `mutation (${declared}) { ${name}(${passed}) { ${selection} ${ERRORS} } }`,
        variables,
      )
    )[name];
  };
  const alerts = async (selection, args = 'states: [PENDING, FIRING, RESOLVED]') =>
    (await fleet.app.query(`{ alerts(${args}) { items { ${selection} } } }`)).alerts.items.reverse();
  return {
    alerts,
    /** Oldest first, as "STATE rule: name". */
    states: async (args) =>
      (await alerts('state ruleName name', args)).map(
        ({ state, ruleName, name }) => `${state} ${ruleName}: ${name}`,
      ),
    rules: async () => (await fleet.app.query(`{ alertRules { ${RULE} } }`)).alertRules,
    create: (input) => mutate('alertRuleCreate', { input: 'AlertRuleInput' }, `rule { ${RULE} }`, { input }),
    update: (id, input) =>
      mutate('alertRuleUpdate', { id: 'ID', input: 'AlertRuleInput' }, `rule { ${RULE} }`, { id, input }),
    delete: (id) => mutate('alertRuleDelete', { id: 'ID' }, 'deletedId', { id }),
    silence: (input) =>
      mutate('silenceCreate', { input: 'SilenceInput' }, 'silence { id endsAt }', { input }),
    unsilence: (id) => mutate('silenceDelete', { id: 'ID' }, 'deletedId', { id }),
    preview: (input, range) =>
      fleet.app.request(
        `query ($input: AlertRuleInput!, $range: TimeRange) { alertRulePreview(input: $input, range: $range) {
           firings complete start alerts { component { name } since firedAt resolvedAt worstValue } } }`,
        { input, range },
      ),
  };
}
