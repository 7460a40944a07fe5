      * Variable records. Each type has REC-TYPE after its own key.
       01  POLICY.
           05  POLICY-NO       PIC 9(6).
           05  REC-TYPE        PIC X(2).
           05  HOLDER          PIC X(20).
           05  PREMIUM         PIC S9(5)V99 COMP-3.
       01  VEHICLE.
           05  POLICY-NO       PIC 9(6).
           05  VEHICLE-NO      PIC 9(2).
           05  REC-TYPE        PIC X(2).
           05  PLATE           PIC X(8).
       01  CLAIM.
           05  POLICY-NO       PIC 9(6).
           05  VEHICLE-NO      PIC 9(2).
           05  CLAIM-NO        PIC 9(4).
           05  REC-TYPE        PIC X(2).
           05  PAID            PIC S9(7)V99 COMP-3.
