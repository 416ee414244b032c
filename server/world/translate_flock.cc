// A behaviour goes across by reflection: the name of its field is its kind, and the numbers in its
// message, in order, are its parameters. So a new one needs nothing here.

#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"
#include "world/translate.h"

namespace throng::server {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Behaviors = google::protobuf::RepeatedPtrField<v1::Behavior>;

absl::Status Flatten(const Message& message, const std::string& path,
                     std::vector<float>& parameters) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    if (field->message_type() == nullptr) {
      parameters.push_back(reflection.GetFloat(message, field));
      continue;
    }
    const std::string here = absl::StrCat(path, ".", field->name());
    if (!reflection.HasField(message, field))
      return absl::InvalidArgumentError(here + " is required");
    THRONG_RETURN_IF_ERROR(Flatten(reflection.GetMessage(message, field), here, parameters));
  }
  return absl::OkStatus();
}

void Fill(std::span<const float>& parameters, Message& message) {
  for (int i = 0; i < message.GetDescriptor()->field_count() && !parameters.empty(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    if (field->message_type() != nullptr) {
      Fill(parameters, *message.GetReflection()->MutableMessage(&message, field));
      continue;
    }
    message.GetReflection()->SetFloat(&message, field, parameters.front());
    parameters = parameters.subspan(1);
  }
}

absl::Status Read(const Behaviors& messages, const std::string& path,
                  std::vector<Behavior>& behaviors) {
  for (const v1::Behavior& message : messages) {
    const std::string here = absl::StrFormat("%s[%d]", path, behaviors.size());
    const FieldDescriptor* kind =
        v1::Behavior::descriptor()->FindFieldByNumber(message.kind_case());
    if (kind == nullptr)
      return absl::InvalidArgumentError(here + " has no kind, or one that this server lacks");
    Behavior& behavior = behaviors.emplace_back(
        Behavior{std::string(kind->name()), message.has_weight() ? message.weight() : 1});
    THRONG_RETURN_IF_ERROR(message.has_composite()
                               ? Read(message.composite().behaviors(),
                                      here + ".composite.behaviors", behavior.children)
                               : Flatten(v1::Behavior::GetReflection()->GetMessage(message, kind),
                                         absl::StrCat(here, ".", kind->name()),
                                         behavior.parameters));
  }
  return absl::OkStatus();
}

void Write(const std::vector<Behavior>& behaviors, Behaviors& messages) {
  for (const Behavior& behavior : behaviors) {
    v1::Behavior& message = *messages.Add();
    message.set_weight(behavior.weight);
    const FieldDescriptor* kind = v1::Behavior::descriptor()->FindFieldByName(behavior.kind);
    if (kind == nullptr) continue;
    std::span<const float> parameters = behavior.parameters;
    Fill(parameters, *v1::Behavior::GetReflection()->MutableMessage(&message, kind));
    if (message.has_composite())
      Write(behavior.children, *message.mutable_composite()->mutable_behaviors());
  }
}

}  // namespace

absl::StatusOr<Flock> FlockFromProto(const v1::Flock& message) {
  Flock flock{message.id(), message.neighbor_radius(), message.speed()};
  THRONG_RETURN_IF_ERROR(Read(message.behaviors(), "behaviors", flock.behaviors));
  THRONG_RETURN_IF_ERROR(Validate(flock));
  return flock;
}

void ToProto(const Flock& flock, v1::Flock& message) {
  message.set_id(flock.id);
  message.set_neighbor_radius(flock.neighbor_radius);
  message.set_speed(flock.speed);
  Write(flock.behaviors, *message.mutable_behaviors());
}

}  // namespace throng::server
