#include "obstacles/area_set.h"

namespace throng::internal {

AreaSet::AreaSet(const AreaSet& old, const Changes<Area>& changes) {
  size_t next = 0;
  const auto keep_below = [&](AreaId end, bool all) {
    for (; next < old.by_id_.size() && (all || old.by_id_[next]->id < end); ++next) {
      by_id_.push_back(old.by_id_[next]);
      edges_.push_back(old.edges_[next]);
      boxes_.push_back(old.boxes_[next]);
    }
  };
  for (const auto& [id, area] : changes) {
    keep_below(id, false);
    if (next < old.by_id_.size() && old.by_id_[next]->id == id) ++next;
    if (area == nullptr) continue;
    by_id_.push_back(area);
    edges_.push_back(std::make_shared<EdgeTree>(area->polygon));
    boxes_.push_back(BoundsOf(*area));
  }
  keep_below(0, true);
  index_ = BoxIndex(boxes_);
  for (const std::shared_ptr<const Area>& area : by_id_) {
    any_cost_ |= area->cost != 1;
    any_speed_ |= area->speed_scale != 1;
  }
}

std::shared_ptr<const Area> AreaSet::Find(AreaId id) const {
  const auto found = std::ranges::lower_bound(by_id_, id, {}, &Area::id);
  return found != by_id_.end() && (*found)->id == id ? *found : nullptr;
}

const Area* AreaSet::At(Place place, uint32_t layer, float reach) const {
  const Area* top = nullptr;
  ForEachIndexIn({place.position, place.position}, layer, [&](uint32_t i) {
    const Area& area = *by_id_[i];
    if ((top == nullptr || area.id > top->id) &&
        std::abs(area.z.value_or(place.z) - place.z) <= reach &&
        edges_[i]->Contains(place.position)) {
      top = &area;
    }
  });
  return top;
}

LinkSet::LinkSet(const LinkSet& old, const Changes<Link>& changes) {
  for (const Link& link : old.by_id_) {
    if (!changes.contains(link.id)) by_id_.push_back(link);
  }
  const auto kept = std::ssize(by_id_);
  for (const auto& [id, link] : changes) {
    if (link != nullptr) by_id_.push_back(*link);
  }
  std::ranges::inplace_merge(by_id_, by_id_.begin() + kept, {}, &Link::id);
  std::vector<Box> ends;
  for (const Link& link : by_id_) {
    for (const Vec2 end : {link.start.position, link.end.position}) ends.push_back({end, end});
  }
  ends_ = BoxIndex(ends);
}

const Link* LinkSet::Find(LinkId id) const {
  const auto found = std::ranges::lower_bound(by_id_, id, {}, &Link::id);
  return found != by_id_.end() && found->id == id ? &*found : nullptr;
}

Box BoundsOf(const Area& area) {
  if (area.polygon.inverted) return Box{Vec2{}, Vec2{}}.Grown(2 * kMaxCoordinate);
  Box box = BoundsOf(area.polygon.points);
  for (const std::vector<Vec2>& hole : area.polygon.holes) box.Include(BoundsOf(hole));
  return box;
}

}  // namespace throng::internal
