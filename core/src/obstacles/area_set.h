#pragma once

#include <memory>
#include <span>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/functional/function_ref.h"
#include "base/box_tree.h"
#include "base/point.h"
#include "obstacles/edge_tree.h"
#include "obstacles/heights.h"
#include "throng/area.h"

namespace throng::internal {

// Items to put, or as null, to remove.
template <typename Item>
using Changes = absl::btree_map<uint64_t, std::shared_ptr<const Item>>;

// The areas of a world. It never changes: a change makes a new set.
class AreaSet {
 public:
  AreaSet() = default;
  AreaSet(const AreaSet& old, const Changes<Area>& changes);

  std::span<const std::shared_ptr<const Area>> by_id() const { return by_id_; }
  // Null if there is none.
  std::shared_ptr<const Area> Find(AreaId id) const;
  // For each of by_id.
  std::span<const Box> boxes() const { return boxes_; }

  bool any_cost() const { return any_cost_; }
  bool any_speed() const { return any_speed_; }

  // Calls `visit(area)` for those on `layer` whose bounds overlap `region`, in no order.
  void ForEachIn(const Box& region, uint32_t layer, const auto& visit) const {
    ForEachIndexIn(region, layer, [&](uint32_t i) { visit(*by_id_[i]); });
  }
  // The same with `visit(edge)`, for those of their edges whose bounds pass `wanted(box)`.
  void ForEachEdgeIn(const Box& region, uint32_t layer, const auto& wanted,
                     const auto& visit) const {
    ForEachIndexIn(region, layer, [&](uint32_t i) { edges_[i]->ForEach(wanted, visit); });
  }

  // The one that applies to an agent, or null. An area with a `z` applies within `reach` of it.
  const Area* At(Place place, uint32_t layer, float reach) const;

 private:
  void ForEachIndexIn(const Box& region, uint32_t layer, const auto& visit) const {
    index_.ForEachIn(region, [&](uint32_t i) {
      if (OnLayers(layer, by_id_[i]->layers)) visit(i);
      return true;
    });
  }

  std::vector<std::shared_ptr<const Area>> by_id_;
  std::vector<std::shared_ptr<const EdgeTree>> edges_;
  std::vector<Box> boxes_;
  BoxIndex index_;
  bool any_cost_ = false;
  bool any_speed_ = false;
};

// The links of a world, likewise.
class LinkSet {
 public:
  LinkSet() = default;
  LinkSet(const LinkSet& old, const Changes<Link>& changes);

  std::span<const Link> by_id() const { return by_id_; }
  // Null if there is none.
  const Link* Find(LinkId id) const;

  // Calls `visit(link, is_start)` for each end in `region` of those on `layer`, in no order.
  void ForEachEndIn(const Box& region, uint32_t layer, const auto& visit) const {
    ends_.ForEachIn(region, [&](uint32_t i) {
      if (OnLayers(layer, by_id_[i / 2].layers)) visit(by_id_[i / 2], i % 2 == 0);
      return true;
    });
  }

 private:
  std::vector<Link> by_id_;
  BoxIndex ends_;
};

Box BoundsOf(const Area& area);

}  // namespace throng::internal
