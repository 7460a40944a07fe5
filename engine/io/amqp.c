#include "engine/io/amqp.h"

#include "engine/io/driver.h"

const MrAmqpDriver *
mr_amqp_driver (GError **error)
{
  static const MrDriverNeed need = { "amqp", "talking to a message broker", "libqpid-proton11-dev",
                                     sizeof (MrAmqpDriver) };

  return mr_driver_load (&need, error);
}
