//! Names of columns and fields that suggest private values.

use crate::Mask;
use crate::names::{WordList, words};

/// Each is a run of whole words, written together.
const NAMES: [(Mask, &str); 7] = [
    (
        Mask::Secret,
        "password passwords passwd pwd passphrase passcode secret secrets apikey apitoken accesskey privatekey \
         secretkey signingkey encryptionkey licensekey token credential credentials cvv cvc cvv2 otp totp salt pin \
         securityanswer securitycode sessionkey recoverycode connectionstring",
    ),
    (Mask::Email, "email emails emailaddress mail courriel correo"),
    (
        Mask::NationalId,
        "ssn socialsecurity nationalid nationalidentity nationalinsurance nino passport taxid taxpayerid tin \
         driverslicense driverlicense driverslicence drivinglicence aadhaar aadhar cpf dni curp bsn pesel \
         personnummer nhsnumber sin",
    ),
    (Mask::Card, "cardnumber cardno cardnum creditcard debitcard ccnumber ccnum pan"),
    (Mask::BankAccount, "iban bankaccount bankacct accountnumber routingnumber sortcode"),
    (Mask::Phone, "phone phones telephone tel mobile cellphone cell fax msisdn whatsapp telefon telefono phonenumber"),
    (Mask::Address, "address addr street streetaddress adresse strasse direccion ip ipv ipaddress ipaddr"),
];

/// Words that may follow one of the names and leave its meaning as it is: `phone_number`, but not `phone_type`.
const SAME_THING: WordList = WordList(
    "number numbers num no nbr nr line hash hashed digest encrypted plain plaintext raw text value \
                          primary secondary home work alt main full one two new old address addr key",
);

/// Words before `address` or `token` that make it something else.
const OTHER_THING: WordList = WordList("mac web url memory wallet contract num n has is total avg per wall page");

/// What a column of this name is likely to hold. Its values must still bear that out.
pub fn mask_by_name(name: &str) -> Option<Mask> {
    let words = words(name);
    let words: Vec<&str> =
        words.iter().map(|word| word.trim_end_matches(char::is_numeric)).filter(|word| !word.is_empty()).collect();
    if words.iter().any(|word| OTHER_THING.has(word)) {
        return None;
    }
    let ends = (1..=words.len()).filter(|end| words[*end..].iter().all(|word| SAME_THING.has(word)));
    let runs: Vec<String> = ends
        .flat_map(|end| (end.saturating_sub(3)..end).map(move |start| start..end))
        .map(|run| words[run].concat())
        .collect();
    NAMES.iter().find(|(_, names)| runs.iter().any(|run| WordList(names).has(run))).map(|(mask, _)| *mask)
}
