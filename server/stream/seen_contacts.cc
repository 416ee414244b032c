#include "stream/seen_contacts.h"

#include <algorithm>
#include <vector>

namespace throng::server {

SeenContacts FindSeenContacts(const State& state, std::span<const uint32_t> indexes,
                              absl::FunctionRef<bool(AgentView)> is_seen) {
  const float skin = state.settings().contact_skin_ratio;
  SeenContacts replaced;
  std::vector<AgentView> near;
  for (const uint32_t index : indexes) {
    const AgentView agent = state.active(index);
    const ContactState whole = agent.contact();
    ContactState contact = whole;
    if (whole.constraint) {
      const std::optional<AgentView> partner = state.Find(whole.constraint->agent);
      if (!partner || !is_seen(*partner)) contact.constraint.reset();
    }
    // The solver counted before its last correction, so this looks a radius further than the skin.
    near.clear();
    if (whole.agent_contact_count > 0) {
      state.AppendAgentsIn(Region::Circle(agent.position(), 2 * agent.radius() * (1 + skin)),
                           kAllLayers, near);
    }
    if (!std::ranges::all_of(near, is_seen) || contact.constraint != whole.constraint) {
      contact = {.obstacle_contact_count = whole.obstacle_contact_count,
                 .constraint = contact.constraint};
      for (const AgentView other : near) {
        const Vec2 away = agent.position() - other.position();
        if (other.index() == index || !is_seen(other) ||
            Length(away) > (agent.radius() + other.radius()) * (1 + skin)) {
          continue;
        }
        ++contact.agent_contact_count;
        contact.combined_normal = contact.combined_normal + Normalized(away);
      }
      replaced.emplace(index, contact);
    }
  }
  return replaced;
}

}  // namespace throng::server
